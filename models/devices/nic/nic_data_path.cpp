// The ways between a NIC's wire and its handlers that need no firmware.
#include "base/rounding.hpp"
#include "devices/nic/nic_adapter.hpp"

namespace weir {

bool NicAdapter::receive(Packet& packet) {
  if (packet.steering.ingress == Steering::kNone) packet.steering.ingress = 0;
  if (!side_.rules().classify(packet)) return sort(WEIR_NIC_FROM_WIRE, port(), packet);
  // As in a crossbar, a rule's handlers never wait for the wire, and what feeds them does instead.
  has_overfilled_wire_ &= port().queued(plain_lane) >= kPacketsAhead;
  packet.steering.has_place = true;
  return !has_overfilled_wire_ && give_to_handlers(packet);
}

// A stream's credit may be for one of the host's sends, which only the firmware knows.
bool NicAdapter::sort(weir_nic_source source, Port& port, Packet& packet) {
  const Header& header = packet.header;
  if (drops(header)) return true;
  const Lane lane = lane_of(header.kind);
  const bool is_for_handlers = header.destination == network().self &&
                               (lane == invoke_lane || lane == stream_lane || header.kind == WEIR_KIND_STREAM_ASK);
  return dispatches_in_hardware_ && is_for_handlers ? give_to_handlers(packet) : inputs_.offer(source, port, packet);
}

bool NicAdapter::give_to_handlers(Packet& packet) {
  if (from_handlers_.queued(packet.lane()) != 0) return false;
  move_in_sram(packet, true);
  from_handlers_.send(std::move(packet));
  return true;
}

// The firmware knows nothing of ports and rules, so their packets never wait for it.
bool NicAdapter::take_from_handlers(Packet& packet) {
  const bool leaves =
      packet.steering.egress != Steering::kNone ||
      ((dispatches_in_hardware_ || packet.steering.has_place) && packet.header.destination != network().self);
  if (!leaves) return sort(WEIR_NIC_FROM_HANDLERS, from_handlers_, packet);
  if (packet.steering.has_place) {
    has_overfilled_wire_ |=
        packet.steering.ingress != Steering::kFromHost && port().queued(plain_lane) >= kPacketsAhead;
  } else if (port().queued(packet.lane()) != 0 && !std::exchange(handlers_turn_, false)) {
    return false;
  }
  move_in_sram(packet, false);
  port().send(std::move(packet));
  return true;
}

// The packet passes as it comes, and is only as late as the SRAM makes it.
void NicAdapter::move_in_sram(Packet& packet, bool is_write) {
  const std::size_t bytes = packet.payload.size();
  if (bytes == 0) return;
  next_sram_offset_ = (next_sram_offset_ + bytes) % (packet_memory_->count / 2);
  const std::uint64_t offset = round_down(next_sram_offset_, WEIR_BUFFER_LINE);
  packet.tail = std::max(packet.tail, ask_memory(sram_.timing(), offset, bytes, is_write, now()).done);
}

// The inputs take turns at being the first.
void NicAdapter::retry_inputs() {
  const std::array inputs{&port(), &from_self_, &from_handlers_};
  ++first_input_;
  for (std::size_t turn = 0; turn < inputs.size(); ++turn) {
    for (const Lane lane : {control_lane, plain_lane, invoke_lane, stream_lane})
      inputs[(first_input_ + turn) % inputs.size()]->offer_again(lane);
  }
}

}  // namespace weir
