#pragma once

#include <map>

#include "net/port.hpp"

namespace weir {

// Lets more endpoints of a node share the link of its first, and reach each other: a channel adapter, a target adapter,
// an active side. A packet goes to the one that takes its kind.
class Junction {
 public:
  // Its blocks become those of `owner`, whose port is `outside`.
  Junction(Component& owner, Port& outside, const Attachment& network);

  // Without a link of its own, the endpoint is on the same chip.
  void join(Port& endpoint, const std::vector<std::uint8_t>& kinds, const Link* link = nullptr);

  bool takes(const Header& header) const { return taker_of(header) != nullptr; }
  // As Port::Receiver, for a packet from outside that it takes.
  bool receive(Packet& packet) { return pass(packet, outside_); }

 private:
  // A stream's node and name, and the address from which it was asked for.
  using Ask = std::tuple<NodeId, std::uint64_t, std::uint32_t>;
  struct Asker {
    Port* port;
    std::uint32_t end;
  };

  Port* taker_of(const Header& header) const;
  bool pass(Packet& packet, Port& from);
  void retry();

  Component& owner_;
  Port& outside_;
  const Attachment& network_;
  Slot<Link> link_;
  std::vector<std::unique_ptr<Port>> branches_;
  std::map<std::uint8_t, Port*> takers_;
  std::map<Ask, Asker> askers_;  // since any branch may fill a stream, and its credits must find it
};

}  // namespace weir
