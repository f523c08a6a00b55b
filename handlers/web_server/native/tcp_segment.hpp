#pragma once

#include <cstdint>
#include <span>
#include <stdexcept>
#include <vector>

namespace weir {

// The server broke a rule of TCP or HTTP, or sent a wrong byte.
class ServerMistake : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

struct TcpAddress {
  std::uint32_t ip = 0;
  std::uint16_t port = 0;
  auto operator<=>(const TcpAddress&) const = default;
};

// A TCP segment in an IPv4 packet in an Ethernet II frame. A MAC address is 02:00 and then the IP address.
struct TcpSegment {
  static constexpr std::uint8_t kFin = 0x01;
  static constexpr std::uint8_t kSyn = 0x02;
  static constexpr std::uint8_t kReset = 0x04;
  static constexpr std::uint8_t kPush = 0x08;
  static constexpr std::uint8_t kAck = 0x10;

  // The payload points into `frame`. Throws a ServerMistake, for a wrong checksum among other things.
  static TcpSegment decode(std::span<const std::uint8_t> frame);
  std::vector<std::uint8_t> encode() const;

  bool has(std::uint8_t any_of) const { return (flags & any_of) != 0; }

  TcpAddress from;
  TcpAddress to;
  std::uint32_t sequence = 0;
  std::uint32_t acknowledged = 0;
  std::uint8_t flags = 0;
  std::uint16_t window = 0;
  std::uint16_t mss = 0;  // 0 without that option
  std::span<const std::uint8_t> payload = {};
};

}  // namespace weir
