#include "net/routes.hpp"

#include <algorithm>
#include <fmt/format.h>

#include "base/model_error.hpp"

namespace weir {
namespace {

constexpr std::uint16_t kNoPort = RoutingTable::kNoPort;

}  // namespace

Routes::Shape::Shape(const Topology* topology, std::vector<NodeId> switches)
    : topology_(topology), switches_(std::move(switches)) {
  if (!switches_.empty()) numbers_.assign(std::ranges::max(switches_) + 1, kNone);
  for (std::size_t number = 0; number < switches_.size(); ++number) numbers_[switches_[number]] = number;
}

Routes::Routes(const Graph& graph, Shape shape, Graph::Outages down, const Routes* whole)
    : graph_(graph), shape_(std::move(shape)), down_(std::move(down)) {
  find_places();
  const std::size_t planned = shape_.switches().size();
  Random random(0);
  offers_detours_ = planned > 1 && shape_.topology()->detour(0, planned - 1, random);
  are_computed_ = whole == nullptr && planned > 1 && planned == graph.switches().size() &&
                  shape_.topology()->is_dateline(0, 1).has_value();
  if (are_computed_) return;
  tables_.resize(graph.size());
  closer_.resize(graph.size());
  for (std::size_t target = 0; target < graph.size(); ++target) add_routes_to(target, whole);
  closer_ = {};
}

// Numbers the ends as a walk down from the highest switches meets them, so that each subtree's lie together.
void Routes::find_places() {
  std::vector<NodeId> ends;
  for (std::size_t node = 0; node < graph_.size(); ++node) {
    if (!graph_.forwards(node)) ends.push_back(node);
  }
  heights_ = graph_.distances(ends);
  std::vector<NodeId> to_visit = graph_.switches();
  std::ranges::reverse(to_visit);
  std::ranges::stable_sort(to_visit, {}, [this](NodeId node) { return heights_[node]; });

  places_.assign(graph_.size(), Graph::kFar);
  std::array<std::uint32_t, 2> counts{};  // of ends, and of switches
  while (!to_visit.empty()) {
    const NodeId node = to_visit.back();
    to_visit.pop_back();
    if (places_[node] != Graph::kFar) continue;
    places_[node] = counts[graph_.forwards(node) ? 1 : 0]++;
    for (auto channel = graph_.channels(node).rbegin(); channel != graph_.channels(node).rend(); ++channel) {
      if (heights_[channel->to] < heights_[node]) to_visit.push_back(channel->to);
    }
  }
}

// After a failure, a route that is intact stays. Any other goes ever closer, until it meets one that is.
void Routes::add_routes_to(NodeId target, const Routes* whole) {
  const std::vector<bool> is_intact = whole != nullptr ? find_intact(target, *whole) : std::vector<bool>();
  for (const NodeId here : graph_.switches()) {
    std::uint16_t port = whole == nullptr  ? planned_port(here, target)
                         : is_intact[here] ? whole->port_for(here, target)
                                           : kNoPort;
    if (port == kNoPort && here != target) port = shortest_port(here, target);
    if (port == kNoPort && whole != nullptr) port = whole->port_for(here, target);
    tables_[here].append(port);
  }
}

// By switch: whether its route in `whole` gets as far as the target's switch.
std::vector<bool> Routes::find_intact(NodeId target, const Routes& whole) const {
  std::vector<bool> is_known(graph_.size());
  std::vector<bool> is_intact(graph_.size());
  is_known[graph_.switch_of(target)] = is_intact[graph_.switch_of(target)] = true;
  std::vector<NodeId> path;
  for (NodeId node : graph_.switches()) {
    for (path.clear(); !is_known[node];) {
      is_known[node] = true;
      path.push_back(node);
      const std::uint16_t port = whole.port_for(node, target);
      if (port != kNoPort && is_up(graph_.channels(node)[port])) node = graph_.channels(node)[port].to;
    }
    for (const NodeId passed : path) is_intact[passed] = is_intact[node];
  }
  return is_intact;
}

std::uint16_t Routes::planned_port(NodeId here, NodeId target) const {
  if (target >= graph_.size() || target == here) return kNoPort;
  const NodeId last = graph_.switch_of(target);
  if (here == last) return graph_.channels(target).front().far_port;
  if (!shape_.contains(here) || !shape_.contains(last)) return kNoPort;
  const std::size_t spread = places_[target];
  const auto next = shape_.topology()->next_switch(shape_.number_of(here), shape_.number_of(last), spread);
  if (!next) return kNoPort;
  const std::vector<Graph::Channel>& channels = graph_.channels(here);
  const NodeId neighbour = *next < shape_.switches().size() ? shape_.switches()[*next] : here;
  const auto count = static_cast<std::size_t>(std::ranges::count(channels, neighbour, &Graph::Channel::to));
  if (count == 0)
    throw InputError(fmt::format("{} routes its switch {} to {}, which is no neighbour", shape_.topology()->path(),
                                 shape_.number_of(here), *next));
  std::size_t skipped = count == 1 ? 0 : spread % count;
  const auto is_chosen = [&](const Graph::Channel& channel) { return channel.to == neighbour && skipped-- == 0; };
  return std::ranges::find_if(channels, is_chosen) - channels.begin();
}

std::uint16_t Routes::shortest_port(NodeId here, NodeId target) {
  if (const NodeId last = graph_.switch_of(target); std::exchange(searched_, last) != last) {
    const std::vector<std::uint32_t> hops = graph_.distances({last}, down_);
    for (const NodeId node : graph_.switches()) closer_[node] = closer_ports(node, hops);
  }
  const std::vector<std::uint16_t>& ports = closer_[here];
  if (ports.size() <= 1) return ports.empty() ? kNoPort : ports.front();
  // Each level of a fat tree takes another digit of the place, or all above the first would use one port.
  std::size_t digits = places_[target];
  for (std::uint32_t level = 1; digits != 0 && level < heights_[here]; ++level) digits /= ports.size();
  return ports[digits % ports.size()];
}

std::vector<std::uint16_t> Routes::closer_ports(NodeId here, const std::vector<std::uint32_t>& hops) const {
  std::vector<std::uint16_t> ports;
  const std::vector<Graph::Channel>& channels = graph_.channels(here);
  for (std::size_t port = 0; port < channels.size(); ++port) {
    if (hops[channels[port].to] < hops[here] && is_up(channels[port])) ports.push_back(port);
  }
  return ports;
}

std::vector<std::uint16_t> Routes::closer_ports(NodeId here, NodeId to) const {
  const auto [known, is_new] = distances_.try_emplace(graph_.switch_of(to));
  if (is_new) known->second = graph_.distances({known->first}, down_);
  return closer_ports(here, known->second);
}

std::optional<NodeId> Routes::next_hop(NodeId from, NodeId to) const {
  if (from >= graph_.size() || to >= graph_.size() || from == to || graph_.degree(from) == 0) return std::nullopt;
  const std::uint16_t port = graph_.forwards(from) ? port_for(from, to) : 0;
  return port == kNoPort ? std::nullopt : std::optional(graph_.channels(from)[port].to);
}

std::uint32_t Routes::hops(NodeId from, NodeId to) const {
  std::uint32_t count = 0;
  for (const NodeId last = graph_.switch_of(to); from != last; ++count) {
    const std::uint16_t port = port_for(from, to);
    if (port == kNoPort || count == graph_.size() || !is_up(graph_.channels(from)[port])) return Graph::kFar;
    from = graph_.channels(from)[port].to;
  }
  return count;
}

std::optional<NodeId> Routes::detour(NodeId from, NodeId to, Random& random) const {
  const NodeId last = graph_.switch_of(to);
  if (!offers_detours_ || !shape_.contains(from) || !shape_.contains(last)) return {};
  const auto via = shape_.topology()->detour(shape_.number_of(from), shape_.number_of(last), random);
  if (!via) return {};
  if (*via >= shape_.switches().size())
    throw ModelError(*shape_.topology(), "chose a detour through a switch that does not exist");
  return shape_.switches()[*via];
}

}  // namespace weir
