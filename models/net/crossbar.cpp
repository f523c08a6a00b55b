#include "net/crossbar.hpp"

#include <fmt/format.h>

#include "base/model_error.hpp"

namespace weir {

Port& Crossbar::add_port(const Config& config) {
  const std::size_t index = ports_.size();
  Port& port = *ports_.emplace_back(
      std::make_unique<Port>(config, [this, index](Packet& packet) { return route(packet, index); }));
  port.pass_packets_on();
  if (takes_whole_packets()) port.offer_whole_packets();
  port.on_room([this] { ask(*this, &Crossbar::room_made); });
  port.on_outage([this, index](Packet& packet) { return divert(packet, index); });
  return port;
}

void Crossbar::attach(const Attachment& network, PortChoice choose, bool may_overtake) {
  network_ = network;
  choose_ = std::move(choose);
  numbers_packets_ = may_overtake;
}

// The packet has passed the crossbar once, so it goes straight to its new port.
bool Crossbar::divert(Packet& packet, std::size_t from) {
  packet.route.via.reset();
  const std::uint16_t out = choose_(packet, false);
  if (out == from) return false;
  port(out).send(std::move(packet));
  return true;
}

bool Crossbar::route(Packet& packet, std::size_t from) {
  const Header& header = packet.header;
  // A packet that is offered again keeps its way.
  if (!packet.route.exit) {
    // A router with one link is outside the network of switches, but its node needs their numbering.
    const bool has_just_entered = !port(from).leads_to_switch() && packet.route.sequence == 0;
    if (has_just_entered) packet.route = {.origin = static_cast<std::uint32_t>(network_.self << 16 | from)};
    if (has_just_entered && numbers_packets_)
      packet.route.sequence = ++sequences_[{from, header.destination, packet.lane()}];
    packet.route.exit = header.destination == network_.self ? local_port_ : choose_(packet, has_just_entered);
  }
  if (const std::uint16_t out = *packet.route.exit; out != RoutingTable::kNoPort) {
    const bool taken = ask(*this, &Crossbar::forward, packet, from, out);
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

}  // namespace weir
