#pragma once

#include "results/run_record.hpp"
#include "system/node.hpp"
#include "system/topology.hpp"

namespace weir {

// For nodes that have routers of their own. It needs no switches, and makes its own links and routes.
class DirectTopology : public Topology {
 public:
  using Topology::Topology;

  Plan plan(std::size_t /*ends*/) const final { return {}; }

  // Gets all the nodes of the system, by ID, before they are loaded. Throws an InputError.
  virtual void join(const std::vector<Slot<Node>>& members, Wiring& wiring) = 0;

  // Roughly what the simulator allocates for one of its nodes, and uses all of.
  virtual std::size_t heap_bytes_per_node() const = 0;
  // Likewise, of Linux's memory mappings.
  virtual double mappings_per_node() const = 0;
};

}  // namespace weir
