#include "net/datelines.hpp"

namespace weir {
namespace {

// Which ports of the next switch the packets on a channel go on to.
struct Turns {
  enum class Visit : std::uint8_t { none, open, done };

  std::vector<bool> ports;
  Visit visit = Visit::none;
};

using TurnsByPort = std::vector<std::vector<Turns>>;

TurnsByPort find_turns(const Graph& graph, const Routes& routes) {
  TurnsByPort turns(graph.size());
  for (const NodeId here : graph.switches()) turns[here].resize(graph.degree(here));
  std::vector<std::uint16_t> ports(graph.size(), RoutingTable::kNoPort);
  for (std::size_t target = 0; target < graph.size(); ++target) {
    if (!graph.takes_packets(target)) continue;
    for (const NodeId here : graph.switches()) ports[here] = routes.port_for(here, target);
    for (const NodeId here : graph.switches()) {
      if (ports[here] == RoutingTable::kNoPort) continue;
      const NodeId next = graph.channels(here)[ports[here]].to;
      if (ports[next] == RoutingTable::kNoPort) continue;
      std::vector<bool>& onward = turns[here][ports[here]].ports;
      if (onward.empty()) onward.resize(graph.degree(next));
      onward[ports[next]] = true;
    }
  }
  return turns;
}

std::vector<std::vector<bool>> declared_datelines(const Graph& graph, const Routes::Shape& shape) {
  std::vector<std::vector<bool>> datelines(graph.size());
  for (const NodeId here : graph.switches()) {
    for (const Graph::Channel& channel : graph.channels(here)) {
      datelines[here].push_back(shape.contains(channel.to) &&
                                shape.topology()->is_dateline(shape.number_of(here), shape.number_of(channel.to)) ==
                                    true);
    }
  }
  return datelines;
}

}  // namespace

// A depth-first search, in which a channel that leads back to an open one closes a cycle.
std::vector<std::vector<bool>> find_datelines(const Graph& graph, const Routes& routes) {
  if (routes.are_computed()) return declared_datelines(graph, routes.shape());
  struct Step {
    NodeId node;
    std::size_t port;
    std::size_t next_turn = 0;
  };
  using Visit = Turns::Visit;

  TurnsByPort turns = find_turns(graph, routes);
  std::vector<std::vector<bool>> datelines(graph.size());
  std::vector<Step> path;
  for (const NodeId node : graph.switches()) {
    datelines[node].resize(graph.degree(node));
    for (std::size_t port = 0; port < graph.degree(node); ++port) path.push_back({node, port});
  }
  while (!path.empty()) {
    Step& step = path.back();
    Turns& own = turns[step.node][step.port];
    if (own.visit == Visit::done || step.next_turn == own.ports.size()) {
      own.visit = Visit::done;
      path.pop_back();
      continue;
    }
    own.visit = Visit::open;
    const std::size_t turn = step.next_turn++;
    if (!own.ports[turn]) continue;
    const NodeId next = graph.channels(step.node)[step.port].to;
    if (turns[next][turn].visit == Visit::open) datelines[step.node][step.port] = true;
    if (turns[next][turn].visit == Visit::none) path.push_back({next, turn});
  }
  return datelines;
}

}  // namespace weir
