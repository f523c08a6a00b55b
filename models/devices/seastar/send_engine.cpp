#include "devices/seastar/send_engine.hpp"

#include <fmt/format.h>

#include "devices/seastar/crc.hpp"

namespace weir::seastar {
namespace {

// Only firmware that runs wild gets this far, since answers stop the intake of data long before.
constexpr std::uint32_t kControlQueue = 1 << 16;
constexpr std::uint32_t kReadBytes = 4 * kPacketBytes;

// What the engine sends in two round trips, with room for a slow memory.
std::uint64_t window_of(const EngineContext& context) {
  const Picos each = std::max(context.bandwidth.time_for(kReadBytes), Picos{1});
  return kReadBytes * (4 + 4 * context.host.latency() / each);
}

}  // namespace

SendEngine::SendEngine(const sc_module_name& name, const Config& config, EngineContext& context)
    : Device(name, config), context_(context), window_(window_of(context)) {}

void SendEngine::send(const weir_seastar_send& command, Picos time) {
  if (command.destination >= context_.nodes)
    throw BadCommand{fmt::format("sent to node {}, but there are {} nodes", command.destination, context_.nodes)};
  if (command.channel >= kChannels) throw BadCommand{fmt::format("sent on the unknown channel {}", command.channel)};
  if (command.header_bytes > kPacketBytes)
    throw BadCommand{fmt::format("put {} bytes in a header packet of {}", command.header_bytes, kPacketBytes)};
  Channel& channel = channels_[command.channel];
  Ring<Message>& queue = channel.queue;
  if (queue.size() == (command.channel == WEIR_SEASTAR_DATA_CHANNEL ? WEIR_SEASTAR_SEND_QUEUE : kControlQueue))
    throw BadCommand{fmt::format("sent while the {} channel's queue was full", channel_name(command.channel))};

  Message& message = queue.extend();
  message.has_begun = false;
  message.ready = kNever;  // until its pieces are known
  message.tag = command.tag;
  message.header_bytes = command.header_bytes;
  message.packet = {
      .destination = command.destination, .source = context_.self, .channel = command.channel, .label = command.label};
  message.pieces.take(command.dma, context_.host, time, [this, &channel](auto part) { take_list(channel, part); });
  ++(command.channel == WEIR_SEASTAR_DATA_CHANNEL ? messages_ : control_messages_);
  if (message.pieces.awaits_list()) return;
  measure(message, time);
  timer_.no_later_than(time);
}

// Lists come back in the order of their messages.
void SendEngine::take_list(Channel& channel, std::span<const std::uint8_t> part) {
  std::uint32_t index = channel.asked_messages;
  while (!channel.queue[index].pieces.awaits_list()) ++index;
  if (!context_.extend_list(*this, channel.queue[index].pieces, part)) return;
  measure(channel.queue[index], now());
  advance();
}

void SendEngine::measure(Message& message, Picos ready) {
  message.ready = ready;
  message.unsent = message.pieces.bytes_left();
  message.header_bytes = std::min(message.header_bytes, message.unsent);
  message.packet.body_bytes = message.unsent - message.header_bytes;
}

void SendEngine::advance() {
  const Picos present = now();
  Picos next = kNever;
  for (const unsigned channel : {WEIR_SEASTAR_CONTROL_CHANNEL, WEIR_SEASTAR_DATA_CHANNEL}) {
    if (channels_[channel].queue.empty()) continue;
    next = std::min(next, emit_ready(channel, present));
    next = std::min(next, read_ahead(channels_[channel], present));
  }
  timer_.no_later_than(next);
}

// This and the next return when they can go on, if that is known.
Picos SendEngine::read_ahead(Channel& channel, Picos present) {
  for (; channel.asked_messages < channel.queue.size(); ++channel.asked_messages) {
    Message& message = channel.queue[channel.asked_messages];
    if (message.ready > present) return message.ready;
    // The pieces of a short message are asked for together.
    for (std::uint32_t room = 0; message.pieces.bytes_left() != 0;) {
      if (channel.asked_bytes >= window_) return kNever;
      if (room == 0 && asks_at_ > present) return asks_at_;
      if (room == 0) room = kReadBytes;
      const weir_seastar_piece piece = message.pieces.cut(room);
      room -= piece.length;
      channel.asked_bytes += piece.length;
      asks_at_ = std::max(asks_at_, present) + context_.bandwidth.time_for(piece.length);
      context_.host.fetch(piece.address, piece.length, [this, &channel](auto part) {
        channel.fetched.insert(channel.fetched.end(), part.begin(), part.end());
        advance();
      });
    }
  }
  return kNever;
}

Picos SendEngine::emit_ready(unsigned number, Picos present) {
  Channel& channel = channels_[number];
  while (!channel.queue.empty() && context_.uplink.can_send(number)) {
    const Message& message = channel.queue.front();
    if (message.ready > present) return message.ready;
    // Even an empty header waits for its body's first bytes.
    const std::uint32_t needed = std::max(message.next_length(), std::min(message.unsent, 1U));
    if (channel.fetched.size() - channel.sent < needed) break;
    if (message.unsent != 0 && free_at_ > present) return free_at_;
    emit(channel, present);
  }
  return kNever;
}

void SendEngine::emit(Channel& channel, Picos present) {
  Message& message = channel.queue.front();
  Payload& packet = message.packet;
  packet.length = message.next_length();
  const bool is_header = !std::exchange(message.has_begun, true);

  const Picos duration = context_.bandwidth.time_for(packet.length);
  busy_ += duration.count();
  free_at_ = std::max(free_at_, present + duration);
  std::copy_n(channel.fetched.data() + channel.sent, packet.length, packet.bytes.begin());
  channel.sent += packet.length;
  if (2 * channel.sent >= channel.fetched.size()) {
    channel.fetched.erase(channel.fetched.begin(),
                          channel.fetched.begin() + static_cast<std::ptrdiff_t>(std::exchange(channel.sent, 0)));
  }
  channel.asked_bytes -= packet.length;
  message.unsent -= packet.length;
  const bool is_last = message.unsent == 0;
  packet.crc = crc32(packet.data(), packet.kind == Payload::Kind::header ? 0 : packet.crc);
  if (!is_header) packet.kind = is_last ? Payload::Kind::tail : Payload::Kind::body;

  Tracer* tracer = Tracer::active;
  ++packets_;
  const Picos shown = std::max<Picos>(duration, 1ns);
  context_.uplink.send(
      packet, tracer != nullptr ? tracer->span(*this, packet.kind_name(), present, present + shown) : TraceMark{});
  if (!is_last) return;
  channel.queue.pop();
  channel.asked_messages -= std::min(channel.asked_messages, 1U);
  context_.complete(message.tag, 0);
}

void SendEngine::clear() {
  for (Channel& channel : channels_) {
    Ring<Message>& queue = channel.queue;
    if (!queue.empty() && queue.front().has_begun) {
      Payload& packet = queue.front().packet;
      packet.kind = Payload::Kind::cut;
      packet.length = 0;
      context_.uplink.send(packet);
    }
    channel = {};
  }
}

void SendEngine::describe_waits(std::vector<Finding>& findings) const {
  for (const Channel& channel : channels_) {
    const Ring<Message>& queue = channel.queue;
    if (queue.empty()) continue;
    const Payload& packet = queue.front().packet;
    findings.push_back({this, fmt::format("waits to send to node {} on the {} channel, with {} more messages behind",
                                          packet.destination, channel_name(packet.channel), queue.size() - 1)});
  }
}

}  // namespace weir::seastar
