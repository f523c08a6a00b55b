#include "devices/seastar/uplink.hpp"

namespace weir::seastar {
namespace {

constexpr std::uint8_t kind_for(unsigned channel) {
  return channel == WEIR_SEASTAR_DATA_CHANNEL ? WEIR_KIND_SEASTAR_DATA : WEIR_KIND_SEASTAR_CONTROL;
}

}  // namespace

Uplink::Uplink(const sc_module_name& name, const Config& config, Taker taker)
    : Endpoint(name, config), taker_(std::move(taker)) {
  port_.offer_whole_packets();
}

bool Uplink::can_send(unsigned channel) const { return port_.queued(lane_of(kind_for(channel))) == 0; }

void Uplink::send(const Payload& payload, TraceMark last_seen) {
  const auto* bytes = reinterpret_cast<const std::uint8_t*>(&payload);
  Packet packet{.payload = {bytes, bytes + kEnvelopeBytes + payload.length}};
  packet.header.destination = (*ids_)[payload.destination];
  packet.header.source = network().self;
  packet.header.kind = kind_for(payload.channel);
  packet.lineage.last_seen = last_seen;
  port_.send(std::move(packet));
}

bool Uplink::receive(Packet& packet) {
  if (!is_seastars(packet)) return reject(packet, "but this SeaStar has no part that takes it");
  Payload payload;
  std::memcpy(static_cast<void*>(&payload), packet.payload.data(), packet.payload.size());
  // Firmware on other kinds of node can send anything.
  if (payload.length != packet.payload.size() - kEnvelopeBytes || payload.kind > Payload::Kind::cut ||
      payload.channel >= kChannels || payload.source >= ids_->size())
    return reject(packet, "which is malformed");
  const bool is_taken = taker_(payload, packet.lineage.last_seen);
  has_refused_ |= !is_taken;
  return is_taken;
}

void Uplink::offer_again() {
  for (const Lane lane : {control_lane, plain_lane}) port_.offer_again(lane);
}

}  // namespace weir::seastar
