#pragma once

#include "iss/types.hpp"

namespace weir::iss {

// How a core that runs out of order overlaps its loads' misses. It is held at the first one. A real core would have
// gone on to the end of its window meanwhile, so each later miss in that window is dated back by the time for which
// this one was held. A mispredicted branch ends the window.
class MissWindow {
 public:
  struct Load {
    uint64_t instruction;
    uint64_t mispredictions;  // so far
    bool may_overlap;
  };

  explicit MissWindow(unsigned instructions) : size_(instructions) {}

  bool exists() const { return size_ != 0; }

  // By how much the load is dated back.
  Cycles lead_of(const Load& load) const {
    const bool overlaps = load.may_overlap && load.instruction - first_.instruction < size_ &&
                          load.mispredictions == first_.mispredictions;
    return overlaps ? held_ : 0;
  }

  // `latency` counts from that earlier date.
  Cycles stall_of(const Load& load, Cycles lead, Cycles latency) {
    const Cycles stall = std::max(latency, lead) - lead;
    // A hit must change nothing, since the engines do not bring the same hits here.
    if (stall == 0) return 0;
    if (lead == 0) first_ = load;
    held_ = lead + stall;
    return stall;
  }

 private:
  unsigned size_;
  Load first_{};
  Cycles held_ = 0;
};

}  // namespace weir::iss
