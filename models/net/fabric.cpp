#include "net/fabric.hpp"

#include <fmt/format.h>

#include "base/model_error.hpp"
#include "net/datelines.hpp"

namespace weir {

void Fabric::connect(NodeId a, Port& port_of_a, NodeId b, Port& port_of_b, const Link& link) {
  graph_.add_link(a, b);
  ports_.resize(graph_.size());
  ports_[a].push_back(&port_of_a);
  ports_[b].push_back(&port_of_b);
  links_.push_back({&link, {&port_of_a, &port_of_b}});
  Port::connect(port_of_a, port_of_b, link, Port::Span::between_nodes);
  loses_datagrams_ |= link.fault_rates().any();
  if (link.down_at() == kNever || !graph_.forwards(a) || !graph_.forwards(b)) return;
  route_changes_.insert(link.down_at() + control_latency_);
  if (link.up_at() != kNever) route_changes_.insert(link.up_at() + control_latency_);
}

void Fabric::prepare(const Routes::Shape& shape) {
  routes_.emplace(graph_, shape);
  const Topology* topology = shape.topology();
  if (topology != nullptr && !topology->routing().follows_tables()) routing_ = &topology->routing();
  // Such routes cannot be foreseen, so every hop is a dateline.
  may_reorder_ = routing_ != nullptr || !route_changes_.empty();
  const auto datelines = may_reorder_ ? std::vector<std::vector<bool>>() : find_datelines(graph_, *routes_);
  for (const NodeId node : graph_.switches()) {
    for (std::size_t port = 0; port < graph_.degree(node); ++port) {
      if (graph_.forwards(graph_.channels(node)[port].to))
        ports_[node][port]->lead_to_switch(may_reorder_ || datelines[node][port], route_changes_);
    }
  }
}

std::vector<Neighbour> Fabric::neighbours_of(NodeId node) const {
  std::vector<Neighbour> neighbours;
  for (const Graph::Channel& channel : graph_.channels(node))
    neighbours.push_back({channel.to, graph_.forwards(channel.to)});
  return neighbours;
}

void Fabric::attach(Crossbar& crossbar, const Attachment& network) {
  const NodeId here = network.self;
  if (!graph_.forwards(here)) {
    return crossbar.attach(network, [this, here](NodeId to) {
      return graph_.degree(here) != 0 && to < graph_.size() && graph_.degree(to) != 0 ? 0 : RoutingTable::kNoPort;
    });
  }
  Crossbar::PortChoice adapt;
  if (routing_ != nullptr) {
    adapt = [=, this, &crossbar, random = Random(*crossbar.simulation().options().seed, crossbar.path())](
                Packet& packet, bool is_first) mutable {
      return choose({present_routes(), here, crossbar, random, is_first}, packet);
    };
  }
  using enum Crossbar::Numbering;
  crossbar.attach(
      network, [this, here](NodeId to) { return present_routes().port_for(here, to); }, std::move(adapt),
      !may_reorder_      ? none
      : loses_datagrams_ ? reliable
                         : all);
}

std::uint16_t Fabric::choose(const Routing::Hop& hop, Packet& packet) const {
  const NodeId destination = packet.header.destination;
  const std::uint16_t by_table = hop.routes.port_for(hop.here, destination);
  if (by_table == RoutingTable::kNoPort || graph_.switch_of(destination) == hop.here) return by_table;
  const std::size_t port = ask(*routing_, &Routing::choose, hop, packet);
  if (port >= graph_.degree(hop.here) || !graph_.forwards(graph_.channels(hop.here)[port].to))
    throw ModelError(*routing_, fmt::format("chose port {}, which leads to no other switch", port));
  if (packet.route.level > 2 * graph_.switches().size() + 16)
    throw ModelError(*routing_, "sends a packet round and round");
  return port;
}

const Routes& Fabric::present_routes() {
  const auto next = route_changes_.upper_bound(now());
  if (next == route_changes_.begin()) return *routes_;
  const Picos from = *std::prev(next);
  if (const auto known = later_routes_.find(from); known != later_routes_.end()) return known->second;
  Graph::Outages down;
  for (const Connection& each : links_) down.push_back(each.link->is_down_at(from - control_latency_));
  return later_routes_.try_emplace(from, graph_, routes_->shape(), std::move(down), &*routes_).first->second;
}

}  // namespace weir
