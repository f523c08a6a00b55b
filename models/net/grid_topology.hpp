#pragma once

#include "net/grid.hpp"
#include "net/topology.hpp"

namespace weir {

// A topology with a switch at each place of a grid. The link that closes a ring is its dateline.
class GridTopology : public Topology {
 public:
  using Topology::Topology;

  const Grid& grid() const { return grid_; }

  std::optional<std::size_t> next_switch(std::size_t from, std::size_t to, std::size_t /*spread*/) const final {
    return grid_.towards(from, to).to;
  }
  std::optional<bool> is_dateline(std::size_t from, std::size_t to) const final {
    return grid_.towards(from, to).wraps;
  }

 protected:
  // One dimension after the other. The plan's number for the switch at place 0 is `first`.
  void add_grid_links(Plan& plan, std::size_t first) const {
    for (std::size_t dimension = 0; dimension < grid_.dimensions.size(); ++dimension) {
      for (std::uint32_t place = 0; place < grid_.places(); ++place) {
        if (const auto step = grid_.up(place, dimension)) plan.links.emplace_back(first + place, first + step->to);
      }
    }
  }

  Grid grid_;
};

}  // namespace weir
