#pragma once

#include <algorithm>
#include <array>
#include <bit>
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
    return overlaps && !(has_short_pointers_ ? follows<uint32_t>(load) : follows<uint64_t>(load)) ? held_ : 0;
  }

  // `latency` counts from that earlier date.
  Cycles stall_of(const Load& load, Cycles lead, Cycles latency, std::span<const std::byte> line) {
    const Cycles stall = std::max(latency, lead) - lead;
    // A hit must change nothing, since the engines do not bring the same hits here.
    if (stall == 0) return 0;
    if (lead == 0) first_ = load;
    held_ = lead + stall;
    std::ranges::copy(line, awaited_.begin());
    return stall;
  }

 private:
  // The pipeline sees what passes through registers within a block. This finds pointers that have gone any other way.
  template <class Pointer>
  bool follows(const Load& load) const {
    constexpr Address kLargestRecord = 256;
    const auto words = std::bit_cast<std::array<Pointer, kMostLineBytes / sizeof(Pointer)>>(awaited_);
    return std::ranges::any_of(words, [&](Address word) { return load.address - word < kLargestRecord; });
  }

  unsigned size_;
  bool has_short_pointers_;
  std::array<std::byte, kMostLineBytes> awaited_{};
  Load first_{};
  Cycles held_ = 0;
};

}  // namespace weir::iss
