#include "net/graph.hpp"

namespace weir {

NodeId Graph::add_node(bool forwards, bool takes_packets) {
  const auto node = static_cast<NodeId>(nodes_.size());
  nodes_.push_back({forwards, takes_packets});
  if (forwards) switches_.push_back(node);
  return node;
}

void Graph::add_link(NodeId a, NodeId b) {
  nodes_[a].channels.push_back({b, static_cast<std::uint16_t>(degree(b)), links_});
  nodes_[b].channels.push_back({a, static_cast<std::uint16_t>(degree(a) - 1), links_++});
}

std::vector<std::uint32_t> Graph::distances(std::vector<NodeId> sources, const Outages& down) const {
  std::vector<std::uint32_t> hops(nodes_.size(), kFar);
  for (const NodeId source : sources) hops[source] = 0;
  for (std::size_t next = 0; next < sources.size(); ++next) {
    const NodeId node = sources[next];
    for (const auto [neighbour, far_port, link] : nodes_[node].channels) {
      if (hops[neighbour] != kFar || (!down.empty() && down[link])) continue;
      hops[neighbour] = hops[node] + 1;
      if (nodes_[neighbour].forwards) sources.push_back(neighbour);
    }
  }
  return hops;
}

}  // namespace weir
