#pragma once

#include <cmath>

#include "base/random.hpp"

namespace weir::seastar {

// How many trials pass before one comes out, if each has that chance. So rare faults cost nothing in between.
inline std::uint64_t trials_before(double chance, Random& random) {
  constexpr double kForEver = 0x1p62;
  if (chance == 0) return static_cast<std::uint64_t>(kForEver);
  const double uniform = static_cast<double>((random.next() >> 11) + 1) * 0x1p-53;
  return chance >= 1 ? 0 : static_cast<std::uint64_t>(std::min(std::log(uniform) / std::log1p(-chance), kForEver));
}

}  // namespace weir::seastar
