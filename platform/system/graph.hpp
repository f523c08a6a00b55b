#pragma once

#include <optional>
#include <vector>

#include "net/routing_table.hpp"

namespace weir {

// Who is linked to whom, and the shortest routes that follow from it.
class Graph {
 public:
  NodeId add_node(bool forwards);
  // Each end gets its next port.
  void add_link(NodeId a, NodeId b);
  std::size_t degree(NodeId node) const { return nodes_[node].neighbours.size(); }

  // The first node that `from` cannot reach, among those with links.
  std::optional<NodeId> first_unreachable(NodeId from) const;

  // For a connected graph. Where several ports are equally good, destinations are spread over them.
  void compute_routes();
  const RoutingTable& routes(NodeId node) const { return nodes_[node].routes; }
  std::optional<NodeId> next_hop(NodeId from, NodeId to) const;

 private:
  static constexpr std::uint32_t kFar = UINT32_MAX;

  struct Vertex {
    bool forwards;
    std::vector<NodeId> neighbours = {};  // by port
    RoutingTable routes = {};
  };

  // Hops from the nearest of `sources` to each node that forwards.
  std::vector<std::uint32_t> distances(std::vector<NodeId> sources) const;

  std::vector<Vertex> nodes_;
};

}  // namespace weir
