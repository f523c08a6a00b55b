#pragma once

#include <cstdint>

#include "base/time.hpp"

namespace weir {

// A step's place in the order of a run. The result of a run is that of always taking the step with the least key.
struct Key {
  Picos time{0};
  // Among steps at one time: the timeline's number, then the timer's kind, then its number on that timeline.
  std::uint64_t order = 0;

  // As one number, it is compared without a branch.
  __int128_t packed() const { return static_cast<__int128_t>(time.count()) << 64 | order; }
  bool operator<(const Key& other) const { return packed() < other.packed(); }
  bool operator==(const Key&) const = default;
};

inline constexpr Key kNoKey{kNever, UINT64_MAX};

// std::min would go through memory, and reading a key whole right after its halves were written stalls the processor.
inline Key sooner_of(Key one, Key other) {
  const bool is_other = other < one;
  return {is_other ? other.time : one.time, is_other ? other.order : one.order};
}

}  // namespace weir
