// What `weir cc` and the MPI compilers share.
#pragma once

#include <algorithm>
#include <string>
#include <vector>

namespace weir {

constexpr const char* kInstallGcc = "install gcc-riscv64-unknown-elf and picolibc-riscv64-unknown-elf";

// The build leaves the flags that it uses itself in such a file, beside the run-time libraries.
void append_flags(std::vector<std::string>& words, const std::string& file);

// The value of the last such option, which is the one that counts.
std::string last_option(const std::vector<std::string>& words, std::string_view prefix);

inline bool has_any(const std::vector<std::string>& args, std::initializer_list<std::string_view> flags) {
  return std::find_first_of(args.begin(), args.end(), flags.begin(), flags.end()) != args.end();
}

inline bool links(const std::vector<std::string>& args) {
  return !has_any(args, {"-c", "-S", "-E", "-M", "-MM", "-fsyntax-only"}) && args != std::vector<std::string>{"-v"};
}

// If `args` name an ISA, it returns that, and tells it to the assembler with the extensions that Weir's headers use.
std::string follow_users_isa(std::vector<std::string>& words, const std::vector<std::string>& args);

}  // namespace weir
