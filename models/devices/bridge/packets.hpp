// What bridges say to each other. All of it travels in the plain lane, so between two nodes it stays in order.
#pragma once

#include <weir/abi/cluster.h>

#include "net/packet.hpp"

namespace weir {

using Command = weir_command;
using Place = weir_place;
static_assert(sizeof(Command) <= WEIR_MIN_MTU);

// The end of a command, with the events that it asked for.
struct Ending {
  std::array<weir_signal, 2> signals{};
  std::uint32_t length = 0;
  std::uint32_t poster = 0;

  bool is_silent() const { return signals[0].queue == 0 && signals[1].queue == 0; }
};

// A command at the node that carries it out.
struct Order {
  Command command;
  NodeId poster;

  Ending ending(std::uint32_t length) const { return {{command.signals[0], command.signals[1]}, length, poster}; }
};

template <class T>
Packet packet_for(std::uint32_t node, std::uint8_t kind, const T& payload) {
  Packet packet;
  packet.header.destination = static_cast<NodeId>(node);
  packet.header.kind = kind;
  packet.set_payload(payload);
  return packet;
}

// The node that carries a command out: a copy is pushed by its source.
inline std::uint32_t performer_of(const Command& command) {
  return command.operation == WEIR_COPY ? command.from.node : command.device;
}

// What is wrong with it, as far as its poster can tell, or nothing.
std::string problem_with(const Command& command, const Attachment& network);

// Whether it is one of a bridge's packets, and well formed. Firmware on other kinds of node can send anything.
bool is_sound(const Packet& packet, const Attachment& network);

// Such as "a disk read".
const char* describe_operation(std::uint16_t operation);

}  // namespace weir
