#include "system/graph.hpp"

#include <algorithm>

namespace weir {

NodeId Graph::add_node(bool forwards) {
  nodes_.push_back({forwards});
  return static_cast<NodeId>(nodes_.size() - 1);
}

void Graph::add_link(NodeId a, NodeId b) {
  nodes_[a].neighbours.push_back(b);
  nodes_[b].neighbours.push_back(a);
}

std::vector<std::uint32_t> Graph::distances(std::vector<NodeId> sources) const {
  std::vector<std::uint32_t> hops(nodes_.size(), kFar);
  for (const NodeId source : sources) hops[source] = 0;
  for (std::size_t next = 0; next < sources.size(); ++next) {
    const NodeId node = sources[next];
    for (const NodeId neighbour : nodes_[node].neighbours) {
      if (hops[neighbour] != kFar) continue;
      hops[neighbour] = hops[node] + 1;
      if (nodes_[neighbour].forwards) sources.push_back(neighbour);
    }
  }
  return hops;
}

std::optional<NodeId> Graph::first_unreachable(NodeId from) const {
  const std::vector<std::uint32_t> hops = distances({from});
  for (std::size_t node = 0; node < nodes_.size(); ++node) {
    if (hops[node] == kFar && !nodes_[node].neighbours.empty()) return node;
  }
  return std::nullopt;
}

void Graph::compute_routes() {
  std::vector<NodeId> switches;
  std::vector<NodeId> ends;
  for (std::size_t node = 0; node < nodes_.size(); ++node) (nodes_[node].forwards ? switches : ends).push_back(node);
  const std::vector<std::uint32_t> height = distances(ends);

  // The ends on one switch share its search, and mostly follow each other.
  std::optional<NodeId> searched;
  std::vector<std::vector<std::uint16_t>> closer_ports(nodes_.size());
  for (std::size_t target = 0; target < nodes_.size(); ++target) {
    const Vertex& vertex = nodes_[target];
    const NodeId last_switch = vertex.forwards || vertex.neighbours.empty() ? target : vertex.neighbours.front();
    if (searched != last_switch) {
      searched = last_switch;
      const std::vector<std::uint32_t> hops = distances({last_switch});
      for (const NodeId node : switches) {
        closer_ports[node].clear();
        for (std::size_t port = 0; port < degree(node); ++port) {
          if (hops[nodes_[node].neighbours[port]] < hops[node]) closer_ports[node].push_back(port);
        }
      }
    }
    for (const NodeId node : switches) {
      const std::vector<std::uint16_t>& ports = closer_ports[node];
      const std::vector<NodeId>& neighbours = nodes_[node].neighbours;
      std::uint16_t port = RoutingTable::kNoPort;
      if (node == last_switch && node != target) {
        port = std::find(neighbours.begin(), neighbours.end(), target) - neighbours.begin();
      } else if (!ports.empty()) {
        // Each level of a fat tree takes another digit of the destination, or all above the first would use one port.
        std::size_t digits = target;
        for (std::uint32_t level = 1; ports.size() > 1 && digits != 0 && level < height[node]; ++level)
          digits /= ports.size();
        port = ports[digits % ports.size()];
      }
      nodes_[node].routes.append(port);
    }
  }
}

std::optional<NodeId> Graph::next_hop(NodeId from, NodeId to) const {
  if (from >= nodes_.size() || to >= nodes_.size() || from == to || degree(from) == 0) return std::nullopt;
  const Vertex& vertex = nodes_[from];
  const std::uint16_t port = vertex.forwards ? vertex.routes.port_for(to) : 0;
  return port == RoutingTable::kNoPort ? std::nullopt : std::optional(vertex.neighbours[port]);
}

}  // namespace weir
