#include "devices/bridge/packets.hpp"

#include <fmt/format.h>

namespace weir {
namespace {

constexpr std::uint64_t kEthernetHeaderBytes = 14;

std::vector<std::uint32_t> nodes_named_by(const Command& command) {
  const std::uint16_t operation = command.operation;
  std::vector<std::uint32_t> nodes{performer_of(command)};
  const bool has_target = operation == WEIR_COPY || operation == WEIR_RECEIVE_FRAME || operation == WEIR_READ_DISK;
  nodes.push_back(has_target ? command.to.node : command.from.node);
  if (operation == WEIR_SEND_FRAME && command.more_length != 0) nodes.push_back(command.more.node);
  for (const weir_signal& signal : command.signals) {
    if (signal.queue != 0) nodes.push_back(signal.node);
  }
  return nodes;
}

std::string problem_with_length(const Command& command) {
  if (command.operation == WEIR_SEND_FRAME) {
    const std::uint64_t bytes = std::uint64_t{command.length} + command.more_length;
    if (bytes >= kEthernetHeaderBytes && bytes <= WEIR_MAX_FRAME) return "";
    return fmt::format("of {} bytes, but a frame has {} to {}", bytes, kEthernetHeaderBytes, WEIR_MAX_FRAME);
  }
  if (command.operation == WEIR_RECEIVE_FRAME && command.length < WEIR_MAX_FRAME)
    return fmt::format("of {} bytes, but it must hold {}", command.length, WEIR_MAX_FRAME);
  if (command.length <= WEIR_MAX_COMMAND_BYTES) return "";
  return fmt::format("of {} bytes, but the limit is {}", command.length, WEIR_MAX_COMMAND_BYTES);
}

}  // namespace

const char* describe_operation(std::uint16_t operation) {
  static constexpr std::array kNames{"a copy", "a frame", "a buffer for a frame", "a disk read", "a disk write"};
  return kNames.at(operation - WEIR_COPY);
}

std::string problem_with(const Command& command, const Attachment& network) {
  if (command.operation < WEIR_COPY || command.operation > WEIR_WRITE_DISK)
    return fmt::format("posted the unknown operation {}", command.operation);
  std::string problem = problem_with_length(command);
  for (const std::uint32_t node : nodes_named_by(command)) {
    if (node >= network.names->size()) problem = fmt::format("that names node {}, which does not exist", node);
  }
  for (const weir_signal& signal : command.signals) {
    if (signal.queue >= WEIR_EVENT_QUEUES)
      problem = fmt::format("that signals queue {}, but the last is {}", signal.queue, WEIR_EVENT_QUEUES - 1);
  }
  return problem.empty() ? "" : fmt::format("posted {} {}", describe_operation(command.operation), problem);
}

bool is_sound(const Packet& packet, const Attachment& network) {
  switch (packet.header.kind) {
    case WEIR_KIND_REMOTE_COMMAND:
      return problem_with(packet.payload_as<Command>().value_or(Command{}), network).empty();
    case WEIR_KIND_REMOTE_WRITE:
    case WEIR_KIND_REMOTE_REPLY:
      return true;
    case WEIR_KIND_REMOTE_READ:
      return packet.payload.size() == sizeof(std::uint32_t);
    case WEIR_KIND_REMOTE_END: {
      const std::optional<Ending> ending = packet.payload_as<Ending>();
      return ending &&
             std::ranges::all_of(ending->signals, [](auto signal) { return signal.queue < WEIR_EVENT_QUEUES; });
    }
    case WEIR_KIND_REMOTE_EVENT:
      return packet.payload.size() == sizeof(weir_event) && packet.header.tag < WEIR_EVENT_QUEUES;
    default:
      return false;
  }
}

}  // namespace weir
