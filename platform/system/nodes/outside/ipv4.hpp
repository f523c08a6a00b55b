// Addresses, and what an outside node needs to know of a frame. All numbers are in the host's byte order.
#pragma once

#include <compare>
#include <optional>
#include <string>
#include <vector>

#include "base/quantity.hpp"
#include "net/internet.hpp"

namespace weir {

using FrameBytes = std::span<const std::uint8_t>;

// These and Subnet::parse() throw an InputError.
std::uint32_t parse_ipv4(const std::string& text);
std::uint16_t parse_port(const std::string& text);
std::string ipv4_text(std::uint32_t address);

struct Subnet {
  std::uint32_t address = 0;
  std::uint32_t mask = 0;

  // "10.0.0.254/24", where the length may be left out.
  static Subnet parse(const std::string& text, unsigned default_length);
  bool contains(std::uint32_t other) const { return ((other ^ address) & mask) == 0; }
  // Neither its first address nor its last.
  bool has_host(std::uint32_t other) const { return contains(other) && (other & ~mask) != 0 && (other | mask) != ~0U; }
};

struct IpEndpoint {
  std::uint32_t address = 0;
  std::uint16_t port = 0;

  auto operator<=>(const IpEndpoint&) const = default;
  std::string text() const { return ipv4_text(address) + ":" + std::to_string(port); }
};

using IpFlow = std::pair<IpEndpoint, IpEndpoint>;

struct Ipv4Frame {
  enum TcpFlag : std::uint8_t { syn = 2, reset = 4, ack = 16 };

  IpEndpoint from;  // The ports are 0, except in TCP and UDP.
  IpEndpoint to;
  std::uint8_t protocol = 0;
  std::uint8_t tcp_flags = 0;
  std::uint16_t identification = 0;
  bool has_more_fragments = false;
  bool is_later_fragment = false;
  FrameBytes bytes = {};  // without the padding
  std::size_t transport_at = 0;

  // Nothing unless it is IPv4 with no VLAN tag, and has its whole headers.
  static std::optional<Ipv4Frame> parse(FrameBytes frame);
  bool opens_connection() const { return (tcp_flags & (syn | ack)) == syn; }
};

// The ICMP message which tells its sender that a filter has refused it.
std::vector<std::uint8_t> prohibition_of(const Ipv4Frame& frame, std::uint32_t filter_address);

std::vector<std::uint8_t> arp_request(std::uint64_t from_mac, std::uint32_t from, std::uint32_t wanted);
// The sender's address, if the frame is of ARP.
std::optional<std::uint32_t> arp_sender(FrameBytes frame);

}  // namespace weir
