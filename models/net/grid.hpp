#pragma once

#include <cstdint>
#include <optional>
#include <vector>

namespace weir {

// The places of a mesh or a torus, and the routes between them. Places are numbered along the first dimension first.
class Grid {
 public:
  struct Dimension {
    std::uint32_t size = 0;
    bool wraps = false;

    // Two places are neighbours already, so they get no second link.
    bool is_ring() const { return wraps && size > 2; }
  };

  struct Step {
    std::size_t dimension;
    bool goes_up;
    std::uint32_t to;
    bool wraps;  // It joins the two ends of a ring.
  };

  std::vector<Dimension> dimensions;

  // Of three dimensions, gives each size that is 0 a value, so that the grid has `needed` places and is nearly a cube
  // with few to spare. False if that cannot be done.
  bool fit(std::uint32_t needed);
  // At most UINT32_MAX.
  std::uint32_t places() const;

  // The step up from a place, if there is one.
  std::optional<Step> up(std::uint32_t from, std::size_t dimension) const;
  // The first of the route between two places, which goes through the dimensions in order, each by the shorter way.
  Step towards(std::uint32_t from, std::uint32_t to) const;
};

}  // namespace weir
