// What a bridge does with the packets that it sends and gets.
#include "devices/bridge/bridge.hpp"

namespace weir {

class Bridge::ShipmentTransfer final : public Transfer {
 public:
  ShipmentTransfer(Bridge& bridge, const Header& first, Shipment shipment)
      : Transfer(first, shipment.length), bridge_(bridge), shipment_(std::move(shipment)) {}

 private:
  bool is_from_memory() const { return shipment_.bytes.empty() && length() != 0; }

  bool prepare(std::uint64_t offset, std::size_t bytes) override {
    return !is_from_memory() || bridge_.reader_.read(shipment_.from + offset, bytes);
  }

  Picos fetch(std::uint64_t offset, std::span<std::uint8_t> bytes) override {
    if (is_from_memory()) return bridge_.reader_.take(bytes);
    std::copy_n(shipment_.bytes.data() + offset, bytes.size(), bytes.begin());
    return now();
  }

  TraceMark fetched_at() const override { return is_from_memory() ? bridge_.reader_.mark() : TraceMark{}; }

  void finished(Picos /*time*/) override {
    if (!shipment_.ending.is_silent())
      bridge_.emit(packet_for(shipment_.to.node, WEIR_KIND_REMOTE_END, shipment_.ending));
    if (shipment_.left) shipment_.left();
    --bridge_.shipments_;
  }

  Bridge& bridge_;
  Shipment shipment_;
};

void Bridge::ship(Shipment shipment) {
  Header first{};
  first.destination = static_cast<NodeId>(shipment.to.node);
  first.kind = shipment.kind;
  first.address = shipment.to.address;
  ++shipments_;
  auto transfer = std::make_unique<ShipmentTransfer>(*this, first, std::move(shipment));
  first.destination == network().self ? outbox_.add_local(std::move(transfer)) : outbox_.add(std::move(transfer));
}

void Bridge::emit(Packet packet) {
  packet.header.source = network().self;
  packet.header.destination == network().self ? take(packet) : port().send(std::move(packet));
}

bool Bridge::receive(Packet& packet) {
  const Header& header = packet.header;
  if (header.destination != network().self)
    return reject(packet, "which is for " + network().name_of(header.destination) + ": put a fabric between them");
  if (!is_sound(packet, network()) || (header.kind == WEIR_KIND_REMOTE_REPLY && fetches_[header.source].empty()))
    return reject(packet, "which this node does not take");
  if (header.kind == WEIR_KIND_REMOTE_WRITE && !has_room_to_write()) return false;
  take(packet);
  return true;
}

bool Bridge::has_room_to_write() {
  for (; !writes_.empty() && writes_.front().first <= now(); writes_.pop_front())
    write_bytes_ -= writes_.front().second;
  // The latest packet does not count, since it may be still on the link.
  if (writes_.empty() || write_bytes_ - writes_.back().second < reader_.buffer_bytes()) return true;
  room_timer_.at(writes_.front().first);
  return false;
}

void Bridge::take(Packet& packet) {
  const Header header = packet.header;
  const Picos arrived = std::max(now(), packet.tail);
  switch (header.kind) {
    case WEIR_KIND_REMOTE_COMMAND:
      return agenda_.at(arrived,
                        [this, order = Order{packet.payload_as<Command>().value(), header.source}] { perform(order); });
    case WEIR_KIND_REMOTE_WRITE:
      return write(packet);
    case WEIR_KIND_REMOTE_READ:
      return agenda_.at(arrived, [this, header, length = packet.payload_as<std::uint32_t>().value()] {
        if (!check_reach(header.address, length, "read", header.source)) return;
        ship({.to = {header.source, 0}, .length = length, .from = header.address, .kind = WEIR_KIND_REMOTE_REPLY});
      });
    case WEIR_KIND_REMOTE_REPLY:
      return take_reply(packet);
    case WEIR_KIND_REMOTE_END:
      landed_ = std::max(landed_, arrived);
      return signal(packet.payload_as<Ending>().value(), landed_);
    default:
      return agenda_.at(
          arrived, [this, header, event = packet.payload_as<weir_event>().value()] { queues_.add(header.tag, event); });
  }
}

void Bridge::write(const Packet& packet) {
  const std::size_t bytes = packet.payload.size();
  if (!check_reach(packet.header.address, bytes, "write", packet.header.source)) return;
  landed_ = std::max(
      landed_, dma_.write(packet.header.address, packet.payload.data(), bytes, packet.tail, packet.lineage.last_seen));
  written_bytes_ += bytes;
  if (packet.header.source == network().self) return;
  writes_.emplace_back(landed_, bytes);
  write_bytes_ += bytes;
}

void Bridge::take_reply(const Packet& packet) {
  std::deque<Fetch>& fetches = fetches_[packet.header.source];
  std::vector<std::uint8_t>& bytes = fetches.front().bytes;
  bytes.insert(bytes.end(), packet.payload.begin(), packet.payload.end());
  if (bytes.size() < fetches.front().length) return;
  Fetch done = std::move(fetches.front());
  fetches.pop_front();
  done.fetched(std::move(done.bytes), std::max(now(), packet.tail));
}

}  // namespace weir
