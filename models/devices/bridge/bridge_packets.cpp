// What a bridge does with the packets that it sends and gets.
#include "devices/bridge/bridge.hpp"

namespace weir {

void Bridge::emit(Packet packet) {
  packet.header.source = network().self;
  packet.header.destination == network().self ? take(packet) : port().send(std::move(packet));
}

bool Bridge::receive(Packet& packet) {
  const Header& header = packet.header;
  if (header.destination != network().self)
    return reject(packet, "which is for " + network().name_of(header.destination) + ": put a fabric between them");
  if (junction_.takes(header)) return junction_.receive(packet);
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
  if (writes_.empty() || write_bytes_ - writes_.back().second < shipper_.buffer_bytes()) return true;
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
