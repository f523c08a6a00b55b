#include "active/streams.hpp"

#include <fmt/format.h>

namespace weir {

std::uint64_t Streams::name_for(const Header& invocation) const {
  const auto opener = next_names_.find(invocation.source);
  const std::uint64_t next = opener != next_names_.end() ? opener->second : weir_first_stream_name(invocation.source);
  return (next + static_cast<std::int8_t>(invocation.serial - next)) % (1ULL << 40);
}

bool Streams::may_open(const Header& invocation) const {
  const auto entry = streams_.find(name_for(invocation));
  if (entry == streams_.end() || entry->second.reader == nullptr) return true;
  overlap_(invocation, entry->second.reader, "opened a stream with the name of one that is still open");
  return false;
}

void Streams::open(Invocation& reader, std::uint32_t limit) {
  const std::uint64_t name = reader.team->stream_name = name_for(reader.header);
  next_names_[reader.header.source] = name + 1;
  recent_[name % recent_.size()] = {name, reader.header.handler};
  const auto entry = streams_.try_emplace(name).first;
  Stream& stream = entry->second;
  if (stream.opened) stream = {};
  stream.reader = &reader;
  stream.opened = true;
  stream.length = reader.stream_length();
  stream.limit = limit;
  advance(entry);
}

void Streams::raise_limit(const Invocation& reader, std::uint32_t limit) {
  const auto entry = streams_.find(reader.team->stream_name);
  entry->second.limit = limit;
  advance(entry);
}

void Streams::close(const Invocation& reader) {
  const auto entry = streams_.find(reader.team->stream_name);
  entry->second.reader = nullptr;
  entry->second.limit = entry->second.length;
  advance(entry);
}

void Streams::ask(const Packet& packet) {
  const std::uint32_t end_address = packet.payload_as<std::uint32_t>().value_or(0);
  if (packet.header.address < WEIR_STREAM_BASE || end_address <= packet.header.address) {
    return fault_(packet.header, "which lies outside the range of streams");
  }
  const std::uint32_t begin = packet.header.address - WEIR_STREAM_BASE;
  const std::uint32_t end = end_address - WEIR_STREAM_BASE;
  const auto entry = streams_.try_emplace(stream_name(packet.header)).first;
  Stream& stream = entry->second;
  const auto after = stream.asks.lower_bound(begin);
  if (begin < stream.filled || (after != stream.asks.end() && after->first < end) ||
      (after != stream.asks.begin() && std::prev(after)->second.end > begin)) {
    return overlap_(
        packet.header, stream.reader,
        fmt::format("sends offsets {} to {}, which overlap what was sent before; fill each byte of a stream once",
                    begin, end));
  }
  stream.asks.emplace(begin, Stream::Ask{packet.header, end, begin});
  advance(entry);
}

Invocation* Streams::take(const Packet& packet) {
  const auto entry = streams_.find(stream_name(packet.header));
  const std::uint32_t begin = packet.header.address - WEIR_STREAM_BASE;
  if (entry == streams_.end() || entry->second.asks.empty() || begin != entry->second.filled ||
      begin + packet.payload.size() > entry->second.asks.begin()->second.granted) {
    fault_(packet.header, "for which it has no credit");
    return nullptr;
  }
  Invocation* reader = entry->second.reader;
  entry->second.filled += packet.payload.size();
  if (packet.payload.empty()) {
    entry->second.length = begin;
    entry->second.asks.clear();
  }
  advance(entry);
  return reader;
}

std::pair<std::uint32_t, std::uint32_t> Streams::next_gap(const Invocation& reader) const {
  const Stream& stream = streams_.at(reader.team->stream_name);
  return {stream.filled, stream.asks.empty() ? stream.length : std::max(stream.filled, stream.asks.begin()->first)};
}

std::optional<std::uint8_t> Streams::recent_handler(const Header& sender) const {
  const auto& [name, handler] = recent_[stream_name(sender) % recent_.size()];
  return name == stream_name(sender) ? handler : std::nullopt;
}

std::vector<Streams::Stream::Ask> Streams::early_or_late_asks() const {
  std::vector<Stream::Ask> asks;
  for (const auto& [name, stream] : streams_) {
    if (!stream.opened && !stream.asks.empty()) asks.push_back(stream.asks.begin()->second);
  }
  return asks;
}

void Streams::advance(Table::iterator entry) {
  Stream& stream = entry->second;
  if (!stream.opened) return;
  if (!stream.asks.empty() && stream.asks.begin()->second.end == stream.filled) stream.asks.erase(stream.asks.begin());
  if (stream.asks.empty()) {
    if (stream.reader == nullptr && stream.filled == stream.length) streams_.erase(entry);
    return;
  }
  auto& [begin, ask] = *stream.asks.begin();
  if (ask.end > stream.length) {
    return fault_(ask.header, fmt::format("up to offset {}, but the stream has {} bytes", ask.end, stream.length));
  }
  const std::uint32_t grant = std::min(ask.end, stream.limit);
  if (begin > stream.filled || grant <= ask.granted) return;
  ask.granted = grant;
  Packet credit{ask.header};
  credit.header.kind = WEIR_KIND_STREAM_CREDIT;
  credit.header.destination = ask.header.source;
  credit.header.source = ask.header.destination;
  credit.set_payload(static_cast<std::uint32_t>(WEIR_STREAM_BASE + grant));
  send_(std::move(credit));
}

}  // namespace weir
