#pragma once

#include "suite/run_result.hpp"

namespace weir {

// What explains a change in a case's costs.
struct CodeFacts {
  // From the files with these names, among those that `weir validate --files` has listed. Throws an InputError.
  void read_images(const std::filesystem::path& file_list, const std::set<std::string>& names);

  // From folded stacks: the cycles of each function itself, below these handlers. Throws an InputError.
  void read_profile(const std::filesystem::path& folded, const std::set<std::string>& handlers);

  std::set<std::string> compilers;  // of all the images
  Amounts function_bytes;           // in handler images
  Amounts function_cycles;
};

}  // namespace weir
