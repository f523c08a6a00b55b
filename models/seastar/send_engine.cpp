#include "seastar/send_engine.hpp"

#include <fmt/format.h>

#include "seastar/crc.hpp"

namespace weir::seastar {
namespace {

// Only firmware that runs wild gets this far, since answers stop the intake of data long before.
constexpr std::uint32_t kControlQueue = 1 << 16;

}  // namespace

void SendEngine::send(const weir_seastar_send& command, Picos time) {
  if (command.destination >= context_.nodes)
    throw BadCommand{fmt::format("sent to node {}, but there are {} nodes", command.destination, context_.nodes)};
  if (command.channel >= kChannels) throw BadCommand{fmt::format("sent on the unknown channel {}", command.channel)};
  if (command.header_bytes > kPacketBytes)
    throw BadCommand{fmt::format("put {} bytes in a header packet of {}", command.header_bytes, kPacketBytes)};
  Ring<Message>& queue = queues_[command.channel];
  if (queue.size() == (command.channel == WEIR_SEASTAR_DATA_CHANNEL ? WEIR_SEASTAR_SEND_QUEUE : kControlQueue))
    throw BadCommand{fmt::format("sent while the {} channel's queue was full", channel_name(command.channel))};

  Message& message = queue.extend();
  message.has_begun = false;
  message.ready = kNever;  // in case its pieces are refused
  time = message.pieces.take(command.dma, context_.host, time);
  const auto bytes = static_cast<std::uint32_t>(message.pieces.bytes_left());
  message.ready = bytes == 0 ? time : context_.host.round_trip_from(time);
  message.tag = command.tag;
  message.header_bytes = std::min<std::uint32_t>(command.header_bytes, bytes);
  message.packet = {.target = context_.router.grid().place_of(command.destination),
                    .channel = command.channel,
                    .source = context_.self,
                    .destination = command.destination,
                    .label = command.label,
                    .body_bytes = bytes - message.header_bytes};
  ++(command.channel == WEIR_SEASTAR_DATA_CHANNEL ? messages_ : control_messages_);
  if (queue.size() == 1) timer_.no_later_than(message.ready);
}

void SendEngine::advance() {
  const Picos present = now();
  for (const unsigned channel : {WEIR_SEASTAR_CONTROL_CHANNEL, WEIR_SEASTAR_DATA_CHANNEL}) {
    Ring<Message>& queue = queues_[channel];
    while (!queue.empty() && context_.router.can_send(channel)) {
      const Message& message = queue.front();
      const Picos start = message.pieces.bytes_left() == 0 ? message.ready : std::max(message.ready, free_at_);
      if (start > present) {
        timer_.no_later_than(start);
        break;
      }
      emit(queue, present);
    }
  }
}

void SendEngine::emit(Ring<Message>& queue, Picos present) {
  Message& message = queue.front();
  Packet& packet = message.packet;
  const bool is_header = !std::exchange(message.has_begun, true);
  packet.length = is_header ? message.header_bytes : std::min<std::uint64_t>(kPacketBytes, message.pieces.bytes_left());

  const Picos duration = context_.bandwidth.time_for(packet.length);
  busy_ += duration.count();
  free_at_ = std::max(free_at_, present + duration);
  message.pieces.cover(std::span(packet.bytes).first(packet.length), [this](std::uint32_t address, auto part) {
    free_at_ = std::max(free_at_, context_.host.fetch(address, part));
  });
  const bool is_last = message.pieces.bytes_left() == 0;
  packet.crc = crc32(packet.data(), packet.kind == Packet::Kind::header ? 0 : packet.crc);
  if (!is_header) packet.kind = is_last ? Packet::Kind::tail : Packet::Kind::body;

  if (Tracer* tracer = Tracer::active) {
    const TraceMark mark = tracer->span(*this, packet.kind_name(), present, present + std::max<Picos>(duration, 1ns));
    packet.last_seen = is_header ? mark : TraceMark{};
  }
  ++packets_;
  context_.router.send(packet);
  if (!is_last) return;
  queue.pop();
  context_.complete(message.tag, 0);
}

void SendEngine::clear() {
  for (Ring<Message>& queue : queues_) {
    if (!queue.empty() && queue.front().has_begun) {
      Packet& packet = queue.front().packet;
      packet.kind = Packet::Kind::cut;
      packet.length = 0;
      context_.router.send(packet);
    }
    queue.clear();
  }
}

void SendEngine::describe_waits(std::vector<Finding>& findings) const {
  for (const Ring<Message>& queue : queues_) {
    if (queue.empty()) continue;
    const Packet& packet = queue.front().packet;
    findings.push_back({this, fmt::format("waits to send to node {} on the {} channel, with {} more messages behind",
                                          packet.destination, channel_name(packet.channel), queue.size() - 1)});
  }
}

}  // namespace weir::seastar
