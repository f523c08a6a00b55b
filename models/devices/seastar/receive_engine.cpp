#include "devices/seastar/receive_engine.hpp"

#include <fmt/format.h>

#include "devices/seastar/crc.hpp"

namespace weir::seastar {

// ---- From the network

// A packet with no stream is dropped, and so needs no room.
bool ReceiveEngine::has_room_for(const Payload& packet) const {
  if (packet.kind == Payload::Kind::header) return headers_on_[packet.channel] < *header_limit_;
  return buffered_ < *buffer_limit_ || !arriving_.contains(sender_of(packet));
}

void ReceiveEngine::receive(const Payload& packet, TraceMark last_seen) {
  if (packet.kind == Payload::Kind::header) return receive_header(packet, last_seen);
  const auto found = arriving_.find(sender_of(packet));
  if (found == arriving_.end()) return;
  const std::uint16_t number = found->second;
  if (packet.kind != Payload::Kind::body) arriving_.erase(found);
  ++buffered_;
  if (streams_[number].directed_at == kNever) {
    streams_[number].held.push(packet);
  } else {
    queue_deposit(packet, number);
  }
}

void ReceiveEngine::receive_header(const Payload& packet, TraceMark last_seen) {
  const bool is_intact = crc32(packet.data()) == packet.crc;
  if (!is_intact) ++crc_errors_;
  if (packet.channel == WEIR_SEASTAR_DATA_CHANNEL) ++messages_;
  ++headers_on_[packet.channel];
  weir_seastar_header& header = headers_.push({
      .source = packet.source,
      .stream = packet.body_bytes == 0 ? std::uint16_t{WEIR_SEASTAR_NO_BODY} : open_stream(packet),
      .label = packet.label,
      .body_bytes = packet.body_bytes,
      .header_bytes = static_cast<std::uint8_t>(packet.length),
      .channel = packet.channel,
      .status = static_cast<std::uint8_t>(is_intact ? WEIR_SEASTAR_OK : WEIR_SEASTAR_BAD_CRC),
      .reserved = 0,
      .bytes = {},
  });
  std::ranges::copy(packet.data(), header.bytes);
  if (Tracer* tracer = Tracer::active) {
    const char* what = header.stream == WEIR_SEASTAR_NO_STREAM ? "header with no stream" : "header";
    tracer->span({*this, "headers"}, what, now(), now() + 1ns, last_seen);
  }
  context_.changed();
}

std::uint16_t ReceiveEngine::open_stream(const Payload& packet) {
  if (free_streams_.empty()) {
    if (streams_.size() == *stream_limit_) {
      ++no_stream_;
      return WEIR_SEASTAR_NO_STREAM;
    }
    free_streams_.push_back(streams_.size());
    streams_.emplace_back();
    most_streams_ = std::max<std::uint32_t>(most_streams_, streams_.size());
  }
  const std::uint16_t number = free_streams_.back();
  free_streams_.pop_back();
  Stream& stream = streams_[number];
  stream.is_open = true;
  stream.source = packet.source;
  stream.crc = 0;
  stream.directed_at = kNever;
  if (Tracer* tracer = Tracer::active) tracer->change_level({*this, "streams"}, now(), 1);
  return arriving_[sender_of(packet)] = number;
}

// ---- From the firmware

weir_seastar_header ReceiveEngine::take_header(Picos time) {
  if (headers_.empty()) throw BadCommand{"took a header from an empty receive queue"};
  const weir_seastar_header header = headers_.front();
  headers_.pop();
  --headers_on_[header.channel];
  context_.uplink.resume(time);
  return header;
}

void ReceiveEngine::direct(const weir_seastar_receive& command, Picos time) {
  Stream* stream = command.stream < streams_.size() ? &streams_[command.stream] : nullptr;
  if (stream == nullptr || !stream->is_open || stream->directed_at != kNever || stream->pieces.awaits_list())
    throw BadCommand{fmt::format("gave a receive command to stream {}, which waits for none", command.stream)};
  stream->pieces.take(command.dma, context_.host, time, [this, number = command.stream](auto part) {
    if (context_.extend_list(*this, streams_[number].pieces, part)) release(number, now());
  });
  stream->tag = command.tag;
  stream->skip = command.skip;
  if (!stream->pieces.awaits_list()) release(command.stream, time);
}

void ReceiveEngine::release(std::uint16_t number, Picos time) {
  Stream& stream = streams_[number];
  stream.directed_at = time;
  for (; !stream.held.empty(); stream.held.pop()) queue_deposit(stream.held.front(), number);
}

// ---- To the host

void ReceiveEngine::queue_deposit(const Payload& packet, std::uint16_t stream) {
  deposits_.push({packet, stream});
  if (deposits_.size() == 1) timer_.at(start_for(stream));
}

Moment ReceiveEngine::start_for(std::uint16_t stream) const {
  return latest(Moment{free_at_, {this, "earlier data"}}, Moment{streams_[stream].directed_at, {this, "a command"}});
}

void ReceiveEngine::advance() {
  const Picos present = now();
  for (; !deposits_.empty(); deposits_.pop()) {
    const auto& [packet, stream] = deposits_.front();
    if (const Moment start = start_for(stream); start.time > present) {
      timer_.at(start);
      break;
    }
    deposit(packet, stream, present);
    --buffered_;
  }
  context_.uplink.resume(present);
}

// What is dropped takes none of the engine's time, but counts towards the CRC.
void ReceiveEngine::deposit(const Payload& packet, std::uint16_t number, Picos present) {
  Stream& stream = streams_[number];
  stream.crc = crc32(packet.data(), stream.crc);
  const std::uint32_t skipped = std::min<std::uint32_t>(stream.skip, packet.length);
  stream.skip -= skipped;
  std::uint64_t moved = 0;
  for (auto rest = packet.data().subspan(skipped); !rest.empty() && stream.pieces.bytes_left() != 0;) {
    const weir_seastar_piece piece = stream.pieces.cut(rest.size());
    free_at_ = std::max(free_at_, context_.host.deposit(piece.address, rest.first(piece.length)));
    moved += piece.length;
    rest = rest.subspan(piece.length);
  }
  const Picos duration = context_.bandwidth.time_for(moved);
  busy_ += duration.count();
  free_at_ = std::max(free_at_, present + duration);
  Tracer* tracer = Tracer::active;
  if (tracer != nullptr && moved != 0) tracer->span(*this, packet.kind_name(), present, present + duration);
  if (packet.kind == Payload::Kind::body) return;

  std::uint32_t status = WEIR_SEASTAR_OK;
  if (packet.kind == Payload::Kind::cut) {
    status = WEIR_SEASTAR_CUT_SHORT;
    ++cut_short_;
  } else if (stream.crc != packet.crc) {
    status = WEIR_SEASTAR_BAD_CRC;
    ++crc_errors_;
  }
  stream.is_open = false;
  free_streams_.push_back(number);
  if (tracer != nullptr) tracer->change_level({*this, "streams"}, present, -1);
  context_.complete(stream.tag, WEIR_SEASTAR_DONE_RECEIVE | status << 24);
}

void ReceiveEngine::clear() {
  if (Tracer* tracer = Tracer::active)
    tracer->change_level({*this, "streams"}, now(), -static_cast<int>(open_.value()));
  headers_.clear();
  headers_on_ = {};
  streams_.clear();
  free_streams_.clear();
  arriving_.clear();
  deposits_.clear();
  buffered_ = 0;
  context_.uplink.resume(now());
}

void ReceiveEngine::describe_waits(std::vector<Finding>& findings) const {
  if (has_header()) {
    findings.push_back({this, fmt::format("{} headers wait for the firmware, the first from node {}", headers_.size(),
                                          headers_.front().source)});
  }
  const auto is_undirected = [](const Stream& stream) { return stream.is_open && stream.directed_at == kNever; };
  if (const auto first = std::ranges::find_if(streams_, is_undirected); first != streams_.end()) {
    findings.push_back({this, fmt::format("{} streams wait for a receive command, one of them from node {}",
                                          std::ranges::count_if(streams_, is_undirected), first->source)});
  }
}

}  // namespace weir::seastar
