#pragma once

#include <algorithm>
#include <vector>

#include "net/packet.hpp"

namespace weir {

// Which port leads to each node. Neighbouring IDs mostly share a port, so it holds runs and stays small.
class RoutingTable {
 public:
  static constexpr std::uint16_t kNoPort = 0xffff;

  // Adds the route to the next node, counting from 0.
  void append(std::uint16_t port) {
    if (runs_.empty() || runs_.back().port != port) runs_.push_back({size_, port});
    ++size_;
  }

  std::uint16_t port_for(NodeId node) const {
    if (node >= size_) return kNoPort;
    const auto after =
        std::upper_bound(runs_.begin(), runs_.end(), node, [](NodeId id, Run run) { return id < run.first; });
    return std::prev(after)->port;
  }

 private:
  struct Run {
    NodeId first;
    std::uint16_t port;
  };

  std::vector<Run> runs_;
  NodeId size_ = 0;
};

}  // namespace weir
