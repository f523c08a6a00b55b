#pragma once

#include <string>
#include <vector>

namespace weir {

// Removes --clang or --clang=PROGRAM from `args`, and returns the program. It is empty if neither is there.
std::string take_clang(std::vector<std::string>& args);

// The command that makes Clang do what `gcc`, followed by `args` and `link`, would do. It uses the same C library and
// linker, which it learns from GCC. `link` is empty if nothing is linked.
std::vector<std::string> clang_command(const std::string& clang, const std::vector<std::string>& gcc,
                                       const std::vector<std::string>& args, const std::vector<std::string>& link);

}  // namespace weir
