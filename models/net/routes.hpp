#pragma once

#include <map>
#include <span>

#include "net/graph.hpp"
#include "net/routing_table.hpp"
#include "net/topology.hpp"

namespace weir {

// Every switch's table, for a connected graph of which some links may be down. Where several ports are equally good,
// destinations are spread over them by their places in the graph, so their IDs do not matter.
class Routes {
 public:
  // The switches that a topology has planned.
  class Shape {
   public:
    // `switches` has their IDs, by the topology's numbers.
    explicit Shape(const Topology* topology = nullptr, std::vector<NodeId> switches = {});

    const Topology* topology() const { return topology_; }
    const std::vector<NodeId>& switches() const { return switches_; }
    bool contains(NodeId node) const { return node < numbers_.size() && numbers_[node] != kNone; }
    std::size_t number_of(NodeId node) const { return numbers_[node]; }

   private:
    static constexpr std::uint16_t kNone = UINT16_MAX;

    const Topology* topology_;
    std::vector<NodeId> switches_;
    std::vector<std::uint16_t> numbers_;  // by ID
  };

  // What is cut off keeps the routes that it has in `whole`, and so waits at a link that is down.
  Routes(const Graph& graph, Shape shape, Graph::Outages down = {}, const Routes* whole = nullptr);

  // RoutingTable::kNoPort for the switch itself, and for a node with no link.
  std::uint16_t port_for(NodeId here, NodeId to) const {
    return are_computed_ ? planned_port(here, to) : tables_[here].port_for(to);
  }
  // If so, the topology works out each step, and knows the datelines.
  bool are_computed() const { return are_computed_; }
  std::optional<NodeId> next_hop(NodeId from, NodeId to) const;
  // Between switches along the tables, or Graph::kFar if that meets a link which is down.
  std::uint32_t hops(NodeId from, NodeId to) const;
  // All that lie on a shortest path.
  std::vector<std::uint16_t> closer_ports(NodeId here, NodeId to) const;

  const Shape& shape() const { return shape_; }
  bool offers_detours() const { return offers_detours_; }
  std::optional<NodeId> detour(NodeId from, NodeId to, Random& random) const;

 private:
  bool is_up(const Graph::Channel& channel) const { return down_.empty() || !down_[channel.link]; }
  void find_places();
  void add_routes_to(NodeId target, const Routes* whole);
  std::vector<bool> find_intact(NodeId target, const Routes& whole) const;
  std::uint16_t planned_port(NodeId here, NodeId target) const;
  std::uint16_t shortest_port(NodeId here, NodeId target);
  std::vector<std::uint16_t> closer_ports(NodeId here, const std::vector<std::uint32_t>& hops) const;

  const Graph& graph_;
  Shape shape_;
  Graph::Outages down_;
  bool are_computed_ = false;
  bool offers_detours_ = false;
  std::vector<std::uint32_t> heights_;  // above the nearest end
  std::vector<std::uint32_t> places_;
  std::vector<RoutingTable> tables_;

  // The latest search, which the ends on one switch share.
  std::optional<NodeId> searched_;
  std::vector<std::vector<std::uint16_t>> closer_;
  // By last switch, and only for adaptive routing.
  mutable std::map<NodeId, std::vector<std::uint32_t>> distances_;
};

}  // namespace weir
