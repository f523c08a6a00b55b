#include "web_server/native/tcp_segment.hpp"

#include <algorithm>

#include "net/internet.hpp"

namespace weir {
namespace {

constexpr std::size_t kOptionsAt = 54;
constexpr std::uint16_t kDontFragment = 0x4000;
constexpr std::uint8_t kTcpProtocol = 6;
constexpr std::uint8_t kMssOption = 2;
constexpr std::uint8_t kMssOptionBytes = 4;

std::uint64_t mac_of(const TcpAddress& address) { return 0x0200ULL << 32 | address.ip; }

std::uint16_t mss_among(std::span<const std::uint8_t> options) {
  while (!options.empty() && options[0] != 0) {
    const bool is_padding = options[0] == 1;
    if (!is_padding && (options.size() < 2 || options[1] < 2 || options[1] > options.size()))
      throw ServerMistake("a TCP option has a wrong length");
    if (options[0] == kMssOption && options[1] == kMssOptionBytes) return get_big_endian(options, 2, 2);
    options = options.subspan(is_padding ? 1 : options[1]);
  }
  return 0;
}

}  // namespace

std::vector<std::uint8_t> TcpSegment::encode() const {
  const std::size_t payload_at = kOptionsAt + (mss != 0 ? kMssOptionBytes : 0);
  std::vector<std::uint8_t> frame(payload_at + payload.size());
  InternetHeaders{mac_of(from), mac_of(to), from.ip, to.ip, kTcpProtocol, 0, kDontFragment}.put(frame);
  put_big_endian(frame, kTransportAt, 2, from.port);
  put_big_endian(frame, kTransportAt + 2, 2, to.port);
  put_big_endian(frame, kTransportAt + 4, 4, sequence);
  put_big_endian(frame, kTransportAt + 8, 4, acknowledged);
  frame[kTransportAt + 12] = (payload_at - kTransportAt) / 4 << 4;
  frame[kTransportAt + 13] = flags;
  put_big_endian(frame, kTransportAt + 14, 2, window);
  if (mss != 0) put_big_endian(frame, kOptionsAt, kMssOptionBytes, kMssOption << 24 | kMssOptionBytes << 16 | mss);
  std::ranges::copy(payload, frame.data() + payload_at);
  put_big_endian(frame, kTransportAt + 16, 2, transport_checksum(frame));
  return frame;
}

TcpSegment TcpSegment::decode(std::span<const std::uint8_t> frame) {
  const auto field = [&](std::size_t at, std::size_t bytes) { return get_big_endian(frame, at, bytes); };
  const auto half = [&](std::size_t at) { return static_cast<std::uint16_t>(field(at, 2)); };
  const auto word = [&](std::size_t at) { return static_cast<std::uint32_t>(field(at, 4)); };
  if (frame.size() < kOptionsAt || half(12) != kIpv4Type || frame[kIpAt] != kIpv4WithoutOptions ||
      (half(kIpAt + 6) & ~kDontFragment) != 0 || frame[kIpAt + 9] != kTcpProtocol) {
    throw ServerMistake("a frame is not TCP in plain, whole IPv4");
  }
  if (ip_checksum(frame) != 0) throw ServerMistake("a frame has a wrong IP checksum");
  const std::size_t end = kIpAt + half(kIpAt + 2);
  const std::size_t payload_at = kTransportAt + (frame[kTransportAt + 12] >> 4) * 4;
  if (payload_at < kOptionsAt || end < payload_at || frame.size() < end)
    throw ServerMistake("a frame's lengths do not agree");
  frame = frame.first(end);
  if (transport_checksum(frame) != 0) throw ServerMistake("a frame has a wrong TCP checksum");
  const TcpSegment segment{.from = {word(kIpAt + 12), half(kTransportAt)},
                           .to = {word(kIpAt + 16), half(kTransportAt + 2)},
                           .sequence = word(kTransportAt + 4),
                           .acknowledged = word(kTransportAt + 8),
                           .flags = frame[kTransportAt + 13],
                           .window = half(kTransportAt + 14),
                           .mss = mss_among(frame.subspan(kOptionsAt, payload_at - kOptionsAt)),
                           .payload = frame.subspan(payload_at)};
  if (field(0, 6) != mac_of(segment.to)) throw ServerMistake("a frame's MAC address is not its client's");
  return segment;
}

}  // namespace weir
