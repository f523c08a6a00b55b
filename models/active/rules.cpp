#include "active/rules.hpp"

#include <utility>

namespace weir {

bool Rules::classify(Packet& packet) {
  if (std::exchange(packet.steering.is_classified, true)) return packet.steering.rule != Steering::kNone;
  // The other queues carry MPI and the answers of disks and kernels.
  const bool is_users = is_datagram(packet.header) || packet.header.tag < WEIR_USER_QUEUES;
  return is_message(packet.header) && is_users && match(packet, 0);
}

bool Rules::match(Packet& packet, std::size_t first) {
  Steering& steering = packet.steering;
  const bool ends = packet.header.kind == WEIR_KIND_MESSAGE_END;
  steering.offset = 0;
  if (first == rules_.size() || (ends && (open_.empty() || is_datagram(packet.header)))) {
    steering.rule = find(packet, first);
    return steering.rule != Steering::kNone;
  }
  const auto [open, is_new] = open_.try_emplace({message_name(packet.header), packet.header.destination, first});
  if (is_new) open->second = {find(packet, first), 0};
  steering.rule = open->second.rule;
  steering.offset = std::exchange(open->second.bytes, open->second.bytes + packet.payload.size());
  if (ends) open_.erase(open);
  return steering.rule != Steering::kNone;
}

std::uint16_t Rules::find(const Packet& packet, std::size_t first) const {
  const std::uint16_t ingress = packet.steering.ingress;
  for (std::size_t index = first; index < rules_.size(); ++index) {
    const Rule& rule = rules_[index];
    if (rule.port ? rule.port != ingress : ingress == Steering::kFromHost) continue;
    if (rule.queue && rule.queue != packet.header.tag) continue;
    if (!rule.filter || rule.filter(packet.payload)) return index;
  }
  return Steering::kNone;
}

}  // namespace weir
