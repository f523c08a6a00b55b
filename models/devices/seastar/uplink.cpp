#include "devices/seastar/uplink.hpp"

namespace weir::seastar {
namespace {

// The part of a packet's envelope that its carrier's header has no room for.
struct Trailer {
  std::uint32_t body_bytes;
  std::uint32_t crc;
};

constexpr std::uint8_t carrier_kind(unsigned channel) {
  return channel == WEIR_SEASTAR_DATA_CHANNEL ? WEIR_KIND_SEASTAR_DATA : WEIR_KIND_SEASTAR_CONTROL;
}

}  // namespace

Uplink::Uplink(const sc_module_name& name, const Config& config) : weir::Endpoint(name, config) {
  port_.on_room([this] { endpoint_->may_send(); });
}

bool Uplink::can_send(unsigned channel) const { return port_.queued(lane_of(carrier_kind(channel))) == 0; }

void Uplink::send(const Packet& packet) {
  if (on_injection) on_injection(packet, now());
  weir::Packet carrier{.header = {.destination = (*ids_)[packet.destination],
                                  .source = (*ids_)[packet.source],
                                  .length = 0,
                                  .kind = carrier_kind(packet.channel),
                                  .serial = static_cast<std::uint8_t>(packet.kind),
                                  .address = packet.label,
                                  .tag = packet.source,
                                  .handler = 0,
                                  .cpu = 0},
                       .has_travelled = true};  // A capture has it already.
  carrier.set_payload(Trailer{packet.body_bytes, packet.crc});
  carrier.payload.insert(carrier.payload.begin(), packet.data().begin(), packet.data().end());
  carrier.lineage.last_seen = packet.last_seen;
  port_.send(std::move(carrier));
}

// A packet is taken once it is whole, as from a router.
bool Uplink::receive(weir::Packet& carrier) {
  if (carrier.tail > now()) {
    timer_.no_later_than({carrier.tail, carrier.lineage.cause});
    return false;
  }
  const Header& header = carrier.header;
  Packet packet{.channel = header.kind == WEIR_KIND_SEASTAR_CONTROL,
                .kind = static_cast<Packet::Kind>(header.serial),
                .length = static_cast<std::uint8_t>(carrier.payload.size() - sizeof(Trailer)),
                .source = header.tag,
                .label = header.address};
  if (!endpoint_->has_room_for(packet)) {
    has_refused_ = true;
    return false;
  }
  Trailer trailer{};
  std::memcpy(&trailer, &carrier.payload[packet.length], sizeof trailer);
  packet.body_bytes = trailer.body_bytes;
  packet.crc = trailer.crc;
  if (packet.kind == Packet::Kind::header) packet.last_seen = carrier.lineage.last_seen;
  std::copy_n(carrier.payload.begin(), packet.length, packet.bytes.begin());
  endpoint_->receive(packet);
  return true;
}

void Uplink::resume(Picos time) {
  if (std::exchange(has_refused_, false)) timer_.no_later_than(time);
}

void Uplink::offer_again() {
  for (const weir::Lane lane : {control_lane, plain_lane}) port_.offer_again(lane);
}

}  // namespace weir::seastar
