#include "devices/bridge/shipper.hpp"

namespace weir {
namespace {

// Enough to keep the link busy, and few enough that a command soon gets its turn.
constexpr std::size_t kPacketsQueued = 4;
// Within a node, data is not bound by the fabric's MTU.
constexpr std::uint32_t kLocalPacketBytes = 2048;

}  // namespace

void Shipper::add(Shipment shipment) {
  Route& route = routes_[shipment.to.node];
  if (route.shipments.empty()) turns_.push_back(&route);
  route.shipments.push_back(std::move(shipment));
  ++waiting_;
  if (!timer_.pending()) pump();
}

void Shipper::pump() {
  while (!turns_.empty()) {
    Route& route = *turns_.front();
    if ((!packet_ && !begin_packet(route)) || !fill_packet(route)) return;
    turns_.pop_front();
    end_packet(route);
    if (!route.shipments.empty()) turns_.push_back(&route);
  }
}

bool Shipper::begin_packet(const Route& route) {
  const Shipment& shipment = route.shipments.front();
  const bool is_local = shipment.to.node == network_.self;
  if (!is_local && port_.queued(plain_lane) >= kPacketsQueued) return false;
  Packet& packet = packet_.emplace();
  packet.header.destination = static_cast<NodeId>(shipment.to.node);
  packet.header.kind = shipment.kind;
  packet.header.address = shipment.to.address + route.sent;
  packet.payload.resize(std::min(shipment.length - route.sent, is_local ? kLocalPacketBytes : network_.mtu));
  packet.head = packet.tail = now();
  filled_ = 0;
  return true;
}

bool Shipper::fill_packet(const Route& route) {
  const Shipment& shipment = route.shipments.front();
  std::vector<std::uint8_t>& payload = packet_->payload;
  if (!shipment.bytes.empty()) {
    std::copy_n(&shipment.bytes[route.sent], payload.size(), payload.begin());
    return true;
  }
  while (filled_ < payload.size()) {
    for (; !bursts_.empty() && bursts_.front().first <= now(); bursts_.pop_front())
      burst_bytes_ -= bursts_.front().second;
    // A burst ends on a boundary, so that no line is read twice for one packet.
    const std::uint32_t address = shipment.from + route.sent + filled_;
    const std::size_t most = std::bit_floor(buffer_bytes() / 2);
    const std::size_t bytes = std::min(payload.size() - filled_, most - address % most);
    if (burst_bytes_ + bytes > buffer_bytes()) {
      timer_.at(bursts_.front().first);
      return false;
    }
    const Picos done = dma_.read(address, &payload[filled_], bytes, now());
    bursts_.emplace_back(done, bytes);
    burst_bytes_ += bytes;
    read_bytes_ += bytes;
    filled_ += bytes;
    packet_->head = packet_->tail = std::max(packet_->tail, done);
    packet_->lineage.last_seen = dma_.mark();
  }
  return true;
}

void Shipper::end_packet(Route& route) {
  const Shipment& shipment = route.shipments.front();
  route.sent += packet_->payload.size();
  if (!packet_->payload.empty()) emit_(std::move(*packet_));
  packet_.reset();
  if (route.sent < shipment.length) return;
  if (!shipment.ending.is_silent()) emit_(packet_for(shipment.to.node, WEIR_KIND_REMOTE_END, shipment.ending));
  if (shipment.left) shipment.left();
  route.shipments.pop_front();
  route.sent = 0;
  --waiting_;
}

}  // namespace weir
