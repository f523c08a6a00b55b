#include "clients/tcp_segment.hpp"

#include <algorithm>

#include "workloads/internet.hpp"

namespace weir {
namespace {

constexpr std::size_t kIpAt = 14;
constexpr std::size_t kTcpAt = 34;
constexpr std::size_t kOptionsAt = 54;
constexpr std::uint16_t kIpv4Type = 0x0800;
constexpr std::uint8_t kIpv4WithoutOptions = 0x45;
constexpr std::uint16_t kDontFragment = 0x4000;
constexpr std::uint8_t kTcpProtocol = 6;
constexpr std::uint8_t kMssOption = 2;
constexpr std::uint8_t kMssOptionBytes = 4;

std::uint64_t mac_of(const TcpAddress& address) { return 0x0200ULL << 32 | address.ip; }

std::uint16_t ip_checksum(std::span<const std::uint8_t> frame) {
  return internet_checksum(frame.subspan(kIpAt, kTcpAt - kIpAt), 0);
}

// It also covers the two addresses, which come just before.
std::uint16_t tcp_checksum(std::span<const std::uint8_t> frame) {
  return internet_checksum(frame.subspan(kIpAt + 12), kTcpProtocol + frame.size() - kTcpAt);
}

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
  put_big_endian(frame, 0, 6, mac_of(to));
  put_big_endian(frame, 6, 6, mac_of(from));
  put_big_endian(frame, 12, 2, kIpv4Type);

  frame[kIpAt] = kIpv4WithoutOptions;
  put_big_endian(frame, kIpAt + 2, 2, frame.size() - kIpAt);
  put_big_endian(frame, kIpAt + 6, 2, kDontFragment);
  frame[kIpAt + 8] = 64;
  frame[kIpAt + 9] = kTcpProtocol;
  put_big_endian(frame, kIpAt + 12, 4, from.ip);
  put_big_endian(frame, kIpAt + 16, 4, to.ip);
  put_big_endian(frame, kIpAt + 10, 2, ip_checksum(frame));

  put_big_endian(frame, kTcpAt, 2, from.port);
  put_big_endian(frame, kTcpAt + 2, 2, to.port);
  put_big_endian(frame, kTcpAt + 4, 4, sequence);
  put_big_endian(frame, kTcpAt + 8, 4, acknowledged);
  frame[kTcpAt + 12] = (payload_at - kTcpAt) / 4 << 4;
  frame[kTcpAt + 13] = flags;
  put_big_endian(frame, kTcpAt + 14, 2, window);
  if (mss != 0) put_big_endian(frame, kOptionsAt, kMssOptionBytes, kMssOption << 24 | kMssOptionBytes << 16 | mss);
  std::ranges::copy(payload, frame.data() + payload_at);
  put_big_endian(frame, kTcpAt + 16, 2, tcp_checksum(frame));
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
  const std::size_t payload_at = kTcpAt + (frame[kTcpAt + 12] >> 4) * 4;
  if (payload_at < kOptionsAt || end < payload_at || frame.size() < end)
    throw ServerMistake("a frame's lengths do not agree");
  frame = frame.first(end);
  if (tcp_checksum(frame) != 0) throw ServerMistake("a frame has a wrong TCP checksum");
  const TcpSegment segment{.from = {word(kIpAt + 12), half(kTcpAt)},
                           .to = {word(kIpAt + 16), half(kTcpAt + 2)},
                           .sequence = word(kTcpAt + 4),
                           .acknowledged = word(kTcpAt + 8),
                           .flags = frame[kTcpAt + 13],
                           .window = half(kTcpAt + 14),
                           .mss = mss_among(frame.subspan(kOptionsAt, payload_at - kOptionsAt)),
                           .payload = frame.subspan(payload_at)};
  if (field(0, 6) != mac_of(segment.to)) throw ServerMistake("a frame's MAC address is not its client's");
  return segment;
}

}  // namespace weir
