#pragma once

#include <array>

#include "results/estimate/inputs.hpp"

namespace weir {

// One resource, and the throughput in bytes a second at which it would be always busy: infinite if it has no work.
struct StageLimit {
  const char* stage;
  double throughput;
};

// Assumes that all stages overlap perfectly, so that the slowest decides.
struct SystemEstimate {
  const char* system;
  std::array<StageLimit, 6> limits;

  // Of equals, the first.
  const StageLimit& bottleneck() const;
};

// The conventional, active and direct systems. Throws an InputError if one has no work at all.
std::array<SystemEstimate, 3> estimate_systems(const EstimateInputs& inputs);

}  // namespace weir
