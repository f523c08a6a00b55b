#include "net/crossbar.hpp"

#include <fmt/format.h>

#include "base/model_error.hpp"
#include "net/queue_policy.hpp"

namespace weir {
namespace {

// A copy for one member becomes an ordinary packet, unless it is a frame, from which switches learn.
void address_to(Packet& copy, const std::vector<NodeId>& members, bool stays_multicast) {
  copy.route.members.clear();
  if (stays_multicast || is_ethernet(copy.header)) {
    copy.route.members = members;
  } else {
    copy.header.destination = members.front();
  }
}

}  // namespace

Port& Crossbar::add_port(const Config& config) {
  const std::size_t index = ports_.size();
  Port& port = *ports_.emplace_back(
      std::make_unique<Port>(config, [this, index](Packet& packet) { return route(packet, index); }));
  port.pass_packets_on();
  if (takes_whole_packets()) port.offer_whole_packets();
  port.on_room([this] {
    // The two kinds of held input take turns at having the first chance.
    const bool callers_first = !callers_.empty() && (callers_go_first_ = !callers_go_first_);
    if (callers_first) admit_callers();
    ask(*this, &Crossbar::room_made);
    if (!callers_first) admit_callers();
    if (on_any_room) on_any_room();
  });
  port.on_outage([this, index](Packet& packet) { return divert(packet, index); });
  return port;
}

void Crossbar::attach(const Attachment& network, Table table, PortChoice choose, Numbering numbering) {
  network_ = network;
  table_ = std::move(table);
  choose_ = std::move(choose);
  numbering_ = numbering;
}

void Crossbar::follow(QueuePolicy& policy) {
  if (!policy.does_anything()) return;
  policy_ = &policy;
  if (has_output_queues()) return;
  const std::string cause = "it needs a crossbar whose packets wait at their outputs, such as central_queue";
  *policy.lossless ? policy.ecn_threshold.reject(cause) : policy.lossless.reject(cause);
}

// The packet has passed the crossbar once, so it goes straight to its new port.
bool Crossbar::divert(Packet& packet, std::size_t from) {
  if (packet.steering.egress != Steering::kNone) return false;
  packet.route.via.reset();
  if (is_group(packet.header.destination)) {
    const auto leaves = [&](NodeId member) {
      const std::uint16_t out = port_to(member);
      if (out == from) return false;
      Packet copy = packet;
      address_to(copy, {member}, false);
      port(out).send(std::move(copy));
      return true;
    };
    std::erase_if(packet.route.members, leaves);
    return packet.route.members.empty();
  }
  const std::uint16_t out = port_for(packet, false);
  if (out == from) return false;
  port(out).send(std::move(packet));
  return true;
}

bool Crossbar::route(Packet& packet, std::size_t from) {
  // A packet that is offered again keeps its way.
  if (!packet.route.exit) choose_way(packet, from);
  if (handlers_ != nullptr && is_for_handler(packet, from)) return give_to_handler(packet, from);
  const std::uint16_t out = packet.route.exit.value_or(RoutingTable::kNoPort);
  if (out == RoutingTable::kNoPort && is_group(packet.header.destination)) return replicate(packet, from);
  return pass(packet, from, out);
}

void Crossbar::choose_way(Packet& packet, std::size_t from) {
  const Header& header = packet.header;
  Route& route = packet.route;
  const bool is_for_self = header.destination == network_.self;
  // A router with one link is outside the network of switches, but its node needs their numbering.
  const bool has_just_entered = !port(from).leads_to_switch() && route.sequence == 0;
  if (has_just_entered) {
    route.level = 0;
    route.via.reset();
    route.origin = static_cast<std::uint32_t>(network_.self << 16 | from);
  }
  if (from != local_port_) {
    packet.steering.ingress = static_cast<std::uint16_t>(from);
    // One that has a number must reach its destination.
    if (handlers_ != nullptr && route.sequence == 0) handlers_->classify(packet);
  }
  const bool is_diverted = packet.steering.rule != Steering::kNone || packet.steering.egress != Steering::kNone;
  const bool is_numbered = numbering_ == Numbering::all || (numbering_ == Numbering::reliable && !is_datagram(header));
  if (has_just_entered && is_numbered && !is_diverted && !is_group(header.destination))
    route.sequence = ++sequences_[{from, header.destination, packet.lane()}];

  const std::uint16_t to_members = is_group(header.destination) ? choose_members(packet, from) : RoutingTable::kNoPort;
  route.exit = packet.steering.egress != Steering::kNone ? packet.steering.egress
               : is_group(header.destination)            ? to_members
               : is_for_self                             ? local_port_
                                                         : port_for(packet, has_just_entered);
}

bool Crossbar::survives_queue(Packet& packet, std::size_t output) {
  if (policy_ == nullptr || !is_datagram(packet.header)) return true;
  if (output == local_port_ && handlers_ != nullptr && !handlers_->has_booted()) return true;
  return policy_->lets_pass(packet, waiting(output, packet.lane()), is_full(output, packet.lane()));
}

bool Crossbar::pass(Packet& packet, std::size_t from, std::uint16_t to) {
  const Header& header = packet.header;
  if (to != RoutingTable::kNoPort) {
    if (!survives_queue(packet, to)) return true;
    if (packet.steering.has_place) note_overfill(packet, to);
    const bool taken = ask(*this, &Crossbar::forward, packet, from, to);
    if (taken) ++forwarded_;
    return taken;
  }
  const std::string cause = header.destination == network_.self
                                ? "but this switch runs no handlers"
                                : "but there is no route to " + network_.name_of(header.destination);
  simulation().fault({config().parent(), fmt::format("got {} from {}, {}", describe_kind(header.kind),
                                                     network_.name_of(header.source), cause)});
  return true;
}

// ---- Packet handlers. They lie between the inputs and the crossbar, which a packet thus passes once.

bool Crossbar::is_for_handler(const Packet& packet, std::size_t from) const {
  if (from == local_port_) return false;
  // It must not overtake an invocation that is still inside the model.
  return packet.steering.rule != Steering::kNone ||
         (packet.header.kind == WEIR_KIND_PACKET && packet.route.exit == local_port_ &&
          waiting(local_port_, packet.lane()) == port(local_port_).queued(packet.lane()));
}

bool Crossbar::has_room_for(const Caller& caller) {
  return !is_full(local_port_, caller.lane) && has_room_for_more_from(caller.input, caller.lane / kLanes);
}

bool Crossbar::has_room_for_more_from(std::size_t input, std::size_t level) {
  const auto debts = overfilled_.find({input, level});
  if (debts == overfilled_.end()) return true;
  std::erase_if(debts->second, [this](const auto& queue) { return !is_full(queue.first, queue.second); });
  if (!debts->second.empty()) return false;
  overfilled_.erase(debts);
  return true;
}

// If a rule's handlers had to wait for an output, those of two switches could deadlock, each with its buffers full of
// packets for the other. So what they send is never refused. If it overfills a queue, the input that brought it about
// is held until that queue has room, as under priority flow control.
bool Crossbar::give_to_handler(Packet& packet, std::size_t from) {
  if (!survives_queue(packet, local_port_)) return true;
  const Caller caller{from, packet.lane()};
  if (!has_room_for(caller)) {
    callers_.push_back(caller);
    return false;
  }
  packet.steering.has_place = packet.steering.rule != Steering::kNone;
  packet.steering.level = packet.route.level;
  port(local_port_).send(std::move(packet));
  return true;
}

void Crossbar::note_overfill(const Packet& packet, std::size_t output) {
  const Steering& steering = packet.steering;
  const auto lane = static_cast<Lane>(lane_of(packet.header.kind) + kLanes * steering.level);
  if (is_full(output, lane)) overfilled_[{steering.ingress, steering.level}].insert({output, lane});
}

void Crossbar::admit_callers() {
  for (std::size_t index = 0; index < callers_.size();) {
    const Caller caller = callers_[index];
    if (!has_room_for(caller)) {
      ++index;
      continue;
    }
    callers_.erase(callers_.begin() + static_cast<std::ptrdiff_t>(index));
    port(caller.input).offer_again(caller.lane);
  }
}

// ---- Multicast. Each copy takes the route that its members share, so it can deadlock no more than their own packets.

std::uint16_t Crossbar::port_to(NodeId member) const { return member == network_.self ? local_port_ : table_(member); }

// Returns the port, if the packet is a frame for one station.
std::uint16_t Crossbar::choose_members(Packet& packet, std::size_t from) {
  Header& header = packet.header;
  const MulticastGroup& group = *network_.group(header.destination);
  std::vector<NodeId>& members = packet.route.members;
  if (is_ethernet(header)) {
    if (!stations_) stations_ = std::make_unique<MacTable>();
    if (from == local_port_ && stations_->goes_back(packet.payload, header.source)) header.source = network_.self;
    if (group.has(header.source)) stations_->learn(packet.payload, header.source);
    // A handler may yet change the address.
    if (handlers_ != nullptr && is_for_handler(packet, from)) return RoutingTable::kNoPort;
    if (const std::optional<NodeId> station = stations_->destination_of(packet.payload)) {
      // If an earlier switch has flooded it, another copy may be the one for that station.
      const bool is_ours = members.empty() || from == local_port_ || std::ranges::count(members, *station) != 0;
      members.assign(is_ours && station != header.source ? 1 : 0, *station);
      return members.empty() ? RoutingTable::kNoPort : port_to(*station);
    }
  }
  if (members.empty()) std::ranges::remove_copy(group.members, std::back_inserter(members), header.source);
  return RoutingTable::kNoPort;
}

// What is left of the members waits with the packet, if an output has no room.
bool Crossbar::replicate(Packet& packet, std::size_t from) {
  const NodeId group = packet.header.destination;
  if (packet.header.kind != WEIR_KIND_MESSAGE_END &&
      (packet.header.kind != WEIR_KIND_MESSAGE || numbering_ != Numbering::none)) {
    simulation().fault(
        {config().parent(), fmt::format("got {} from {} for the group {}, which takes only plain messages, and "
                                        "where packets can overtake each other only those of one packet",
                                        describe_kind(packet.header.kind), network_.name_of(packet.header.source),
                                        network_.name_of(group))});
    return true;
  }
  std::map<std::uint16_t, std::vector<NodeId>> branches;
  for (const NodeId member : std::exchange(packet.route.members, {})) branches[port_to(member)].push_back(member);
  for (; !branches.empty(); branches.erase(branches.begin())) {
    const auto& [out, members] = *branches.begin();
    Packet copy = packet;
    address_to(copy, members, out != RoutingTable::kNoPort && (members.size() > 1 || port(out).leads_to_switch()));
    if (!pass(copy, from, out)) break;
  }
  for (const auto& [out, members] : branches) std::ranges::copy(members, std::back_inserter(packet.route.members));
  return branches.empty();
}

}  // namespace weir
