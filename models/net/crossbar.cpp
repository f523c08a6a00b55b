#include "net/crossbar.hpp"

#include <fmt/format.h>

#include "base/model_error.hpp"

namespace weir {

Port& Crossbar::add_port(const Config& config) {
  const std::size_t index = ports_.size();
  Port& port = *ports_.emplace_back(
      std::make_unique<Port>(config, [this, index](Packet& packet) { return route(packet, index); }));
  port.on_room([this] { ask(*this, &Crossbar::room_made); });
  return port;
}

void Crossbar::attach(const Attachment& network, RoutingTable routes) {
  network_ = network;
  routes_ = std::move(routes);
}

bool Crossbar::route(Packet& packet, std::size_t from) {
  const Header& header = packet.header;
  const std::uint16_t out = header.destination == network_.self ? local_port_ : routes_.port_for(header.destination);
  if (out != RoutingTable::kNoPort) {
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
