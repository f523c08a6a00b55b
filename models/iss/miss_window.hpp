#pragma once

#include <algorithm>
#include <array>
#include <cstring>
#include <span>

#include "iss/types.hpp"

namespace weir::iss {

// How a core that runs out of order overlaps its loads' misses. It is held at the first one. A real core would have
// gone on to the end of its window meanwhile, so each later miss in that window is dated back by the time for which
// this one was held. A mispredicted branch ends the window, and so does a pointer from the line that it last waited
// for.
class MissWindow {
 public:
  struct Load {
    uint64_t instruction;
    uint64_t mispredictions;  // so far
    bool may_overlap;
    Address address;
  };

  static constexpr unsigned kMostLineBytes = 64;

  MissWindow(unsigned instructions, unsigned xlen) : size_(instructions), has_short_pointers_(xlen == 32) {}

  bool exists() const { return size_ != 0; }

  // By how much the load is dated back.
  Cycles lead_of(const Load& load) const {
    const bool overlaps = load.may_overlap && load.instruction - first_.instruction < size_ &&
                          load.mispredictions == first_.mispredictions;
    return overlaps && !follows(load) ? held_ : 0;
  }

  // `latency` counts from that earlier date.
  Cycles stall_of(const Load& load, Cycles lead, Cycles latency, std::span<const std::byte> line) {
    const Cycles stall = std::max(latency, lead) - lead;
    // A hit must change nothing, since the engines do not bring the same hits here.
    if (stall == 0) return 0;
    if (lead == 0) first_ = load;
    held_ = lead + stall;
    // A copy of a size that is known here needs no call.
    line.size() == kMostLineBytes ? std::memcpy(awaited_.data(), line.data(), kMostLineBytes)
                                  : std::memcpy(awaited_.data(), line.data(), line.size());
    return stall;
  }

 private:
  // The pipeline sees what passes through registers within a block. This finds pointers that have gone any other way.
  bool follows(const Load& load) const {
    constexpr Address kLargestRecord = 256;
    const auto leads_there = [&](Address pointer) { return load.address - pointer < kLargestRecord ? 1U : 0U; };
    unsigned pointers = 0;
    if (has_short_pointers_) {
      for (const uint64_t word : awaited_) pointers += leads_there(word & UINT32_MAX) + leads_there(word >> 32);
    } else {
#pragma GCC unroll 8
      for (const uint64_t word : awaited_) pointers += leads_there(word);
    }
    return pointers != 0;
  }

  unsigned size_;
  bool has_short_pointers_;
  std::array<uint64_t, kMostLineBytes / sizeof(uint64_t)> awaited_{};
  Load first_{};
  Cycles held_ = 0;
};

}  // namespace weir::iss
