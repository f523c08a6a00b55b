#pragma once

#include <algorithm>
#include <array>
#include <cstdint>

#include "iss/types.hpp"

namespace weir::iss {

// Cycles, instructions and data accesses packed into one word, so that one addition accounts for a whole block.
using Tally = int64_t;

constexpr unsigned kTallyFieldBits = 20;

constexpr Tally make_tally(int64_t cycles, int64_t instructions = 0, int64_t accesses = 0) {
  return (cycles << 2 * kTallyFieldBits) + (instructions << kTallyFieldBits) + accesses;
}
constexpr int64_t cycles_in(Tally tally) { return tally >> 2 * kTallyFieldBits; }
constexpr uint64_t accesses_in(Tally tally) { return tally & ((1 << kTallyFieldBits) - 1); }
constexpr uint64_t instructions_in(Tally tally) { return accesses_in(tally >> kTallyFieldBits); }

// A core's clock and budget. Engines run in slices: the cycle field of `live` starts at minus the slice's length, so
// the addition that charges a block also says, by its sign, whether another block may start.
struct Meter {
  // Short enough that no field of `live` can overflow.
  static constexpr Cycles kLongestSlice = 1 << 13;

  Tally live = 0;
  Cycles slice_end = 0;
  Cycles deadline = 0;
  uint64_t settled_instructions = 0;
  uint64_t settled_accesses = 0;
  std::array<Cycles, 5> stalled{};  // By Activity. Busy time is not kept here: it is whatever remains.

  Cycles cycles() const { return slice_end + cycles_in(live); }
  uint64_t instructions() const { return settled_instructions + instructions_in(live); }
  uint64_t accesses() const { return settled_accesses + accesses_in(live); }
  bool in_slice() const { return live < 0; }

  // Before the deadline. A slice always admits one block.
  void begin_slice(Cycles most) { restart(std::clamp<Cycles>(std::min(deadline - cycles(), most), 1, kLongestSlice)); }
  // Makes the engine return to the hart before the next block.
  void end_slice() { restart(0); }

  void set_deadline(Cycles cycle) {
    deadline = cycle;
    if (in_slice() && cycle < slice_end) end_slice();
  }

  void spend(Activity activity, Cycles count) {
    if (activity != Activity::busy) stalled[static_cast<size_t>(activity)] += count;
    // A stall uses none of the slice unless the deadline is near, so that code which misses is not interrupted sooner.
    if (slice_end + count <= deadline) [[likely]] {
      slice_end += count;
      return;
    }
    const Cycles within_slice = in_slice() ? std::min(count, kLongestSlice) : 0;
    live += make_tally(static_cast<int64_t>(within_slice));
    slice_end += count - within_slice;
  }

 private:
  void restart(Cycles length) {
    settled_instructions = instructions();
    settled_accesses = accesses();
    slice_end = cycles() + length;
    live = make_tally(-static_cast<int64_t>(length));
  }
};

}  // namespace weir::iss
