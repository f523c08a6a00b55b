#pragma once

#include "suite/run_result.hpp"

namespace weir {

// What explains a change in a case's costs.
struct CodeFacts {
  // From the images of a system, as `weir validate` prints it. Throws an InputError.
  void read_images(const std::filesystem::path& resolved_system);

  // From folded stacks: the cycles of each function itself, on these nodes. Throws an InputError.
  void read_profile(const std::filesystem::path& folded, const std::set<std::string>& nodes);

  std::set<std::string> compilers;  // of handler images and host programs
  Amounts function_bytes;           // in handler images
  Amounts function_cycles;
};

}  // namespace weir
