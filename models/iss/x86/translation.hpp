#pragma once

#include <span>
#include <vector>

#include "iss/block_numbers.hpp"

namespace weir::iss::x86 {

// A block is interpreted while it is cold, and then translated twice. In the careful version each step checks all that
// it relies on, and counts how often that fails. Once the block is hot, a second version makes each check only once, in
// the way that has worked best. When a check fails there, it goes on at the same step of the careful version.
struct Translation {
  // These two lie where translated code can address them.
  struct Heat {
    int32_t runs_left;
    bool has_been_ahead;
  };
  struct Detours {
    uint16_t all;
    uint16_t to_second_line;
    uint16_t to_window;
    uint16_t to_refill;
  };

  const Block& block;
  BlockNumbers& numbers;
  unsigned cold_runs_left;
  Heat* heat = nullptr;
  std::span<Detours> detours{};      // By step.
  std::vector<const void*> steps{};  // Where each starts in the careful version.
  const void* countdown = nullptr;   // The instruction that counts the runs, which is replaced by a jump.
  const void* entry = nullptr;       // Of the latest version, if there is one.
};

}  // namespace weir::iss::x86
