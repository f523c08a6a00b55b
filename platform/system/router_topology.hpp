#pragma once

#include "net/grid_topology.hpp"
#include "net/link.hpp"

namespace weir {

// A grid of nodes that have routers of their own. In its plan those nodes are both the ends and the first switches, and
// `switches` counts only the spare routers, at the places that are left.
class RouterTopology : public GridTopology {
 public:
  using GridTopology::GridTopology;

  static constexpr const char* kSpares = "spare_router";

  // Asked before the node is built.
  virtual bool joins(const Config& node) const = 0;
  virtual const char* port_name(std::size_t from, std::size_t to) const = 0;
  // Its block `link`, which stands for each of its links that has no settings of its own.
  virtual const Link& link() const = 0;
  virtual const char* default_link_model() const = 0;
  // Roughly what one node uses of the simulating machine's heap.
  virtual std::size_t heap_bytes_of_node() const = 0;
};

}  // namespace weir
