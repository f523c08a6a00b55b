#pragma once

#include <optional>
#include <vector>

#include "net/packet.hpp"

namespace weir {

// Who is linked to whom. A node that forwards is a switch, and any other is an end.
class Graph {
 public:
  static constexpr std::uint32_t kFar = UINT32_MAX;

  // One direction of a link.
  struct Channel {
    NodeId to;
    std::uint16_t far_port;
    std::uint32_t link;
  };
  // By link. Empty if none is down.
  using Outages = std::vector<bool>;

  NodeId add_node(bool forwards, bool takes_packets);
  // Each of the two gets its next port.
  void add_link(NodeId a, NodeId b);

  std::size_t size() const { return nodes_.size(); }
  std::uint32_t link_count() const { return links_; }
  bool forwards(NodeId node) const { return nodes_[node].forwards; }
  bool takes_packets(NodeId node) const { return nodes_[node].takes_packets; }
  // By port.
  const std::vector<Channel>& channels(NodeId node) const { return nodes_[node].channels; }
  std::size_t degree(NodeId node) const { return channels(node).size(); }
  const std::vector<NodeId>& switches() const { return switches_; }
  // The node itself, unless it is an end with a link.
  NodeId switch_of(NodeId node) const { return forwards(node) || degree(node) == 0 ? node : channels(node).front().to; }

  // Hops from the nearest of `sources` to each node, through switches.
  std::vector<std::uint32_t> distances(std::vector<NodeId> sources, const Outages& down = {}) const;

 private:
  struct Vertex {
    bool forwards;
    bool takes_packets;
    std::vector<Channel> channels = {};
  };

  std::vector<Vertex> nodes_;
  std::vector<NodeId> switches_;
  std::uint32_t links_ = 0;
};

}  // namespace weir
