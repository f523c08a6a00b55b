#include "system/nodes/outside/ipv4.hpp"

#include <algorithm>
#include <arpa/inet.h>
#include <fmt/format.h>

#include "base/decimal.hpp"
#include "base/error.hpp"

namespace weir {
namespace {

constexpr std::size_t kEtherTypeAt = 12;
constexpr std::uint16_t kArpType = 0x0806;
constexpr std::size_t kArpFrameBytes = 42;
constexpr std::size_t kArpSenderAt = 28;
constexpr std::size_t kShortHeaderBytes = 8;  // of UDP and of ICMP
constexpr std::size_t kTcpHeaderBytes = 20;

}  // namespace

std::uint32_t parse_ipv4(const std::string& text) {
  in_addr address{};
  if (inet_pton(AF_INET, text.c_str(), &address) != 1)
    throw InputError(fmt::format("'{}' is not an IPv4 address, such as 10.0.0.1", text));
  return ntohl(address.s_addr);
}

std::uint16_t parse_port(const std::string& text) {
  const unsigned port = decimal_up_to(text, UINT16_MAX).value_or(0);
  if (port == 0) throw InputError(fmt::format("'{}' is not a port from 1 to 65535", text));
  return port;
}

std::string ipv4_text(std::uint32_t address) {
  return fmt::format("{}.{}.{}.{}", address >> 24, address >> 16 & 255, address >> 8 & 255, address & 255);
}

Subnet Subnet::parse(const std::string& text, unsigned default_length) {
  const std::size_t slash = text.find('/');
  const auto length = slash == std::string::npos ? default_length : decimal_up_to(text.substr(slash + 1), 32);
  if (!length) throw InputError(fmt::format("'{}' needs a prefix length from 0 to 32", text));
  return {parse_ipv4(text.substr(0, slash)), static_cast<std::uint32_t>(~0ULL << (32 - *length))};
}

std::optional<Ipv4Frame> Ipv4Frame::parse(FrameBytes frame) {
  constexpr std::uint16_t kMoreFragments = 0x2000;
  if (frame.size() < kTransportAt || get_big_endian(frame, kEtherTypeAt, 2) != kIpv4Type) return {};
  const FrameBytes ip = frame.subspan(kIpAt);
  const std::size_t transport_at = kIpAt + 4 * (ip[0] & 15);
  const std::size_t end = kIpAt + get_big_endian(ip, 2, 2);
  if (ip[0] >> 4 != 4 || transport_at < kTransportAt || end < transport_at || end > frame.size()) return {};
  const std::uint64_t fragment = get_big_endian(ip, 6, 2);
  Ipv4Frame parsed{.from = {static_cast<std::uint32_t>(get_big_endian(ip, 12, 4))},
                   .to = {static_cast<std::uint32_t>(get_big_endian(ip, 16, 4))},
                   .protocol = ip[9],
                   .identification = static_cast<std::uint16_t>(get_big_endian(ip, 4, 2)),
                   .has_more_fragments = (fragment & kMoreFragments) != 0,
                   .is_later_fragment = fragment % kMoreFragments != 0,
                   .bytes = frame.first(end),
                   .transport_at = transport_at};
  if (parsed.is_later_fragment) return parsed;
  const bool is_tcp = parsed.protocol == IPPROTO_TCP;
  if (end - transport_at < (is_tcp ? kTcpHeaderBytes : kShortHeaderBytes)) return {};
  if (is_tcp) parsed.tcp_flags = frame[transport_at + 13];
  if (is_tcp || parsed.protocol == IPPROTO_UDP) {
    parsed.from.port = get_big_endian(frame, transport_at, 2);
    parsed.to.port = get_big_endian(frame, transport_at + 2, 2);
  }
  return parsed;
}

std::vector<std::uint8_t> prohibition_of(const Ipv4Frame& frame, std::uint32_t filter_address) {
  constexpr std::uint16_t kUnreachableByFilter = 0x030d;
  const FrameBytes quoted = frame.bytes.first(frame.transport_at + kShortHeaderBytes).subspan(kIpAt);
  std::vector<std::uint8_t> reply(kTransportAt + kShortHeaderBytes + quoted.size());
  InternetHeaders{.from_mac = get_big_endian(frame.bytes, 0, 6),
                  .to_mac = get_big_endian(frame.bytes, 6, 6),
                  .from_ip = filter_address,
                  .to_ip = frame.from.address,
                  .protocol = IPPROTO_ICMP}
      .put(reply);
  const std::span message = std::span(reply).subspan(kTransportAt);
  put_big_endian(message, 0, 2, kUnreachableByFilter);
  std::ranges::copy(quoted, message.subspan(kShortHeaderBytes).begin());
  put_big_endian(message, 2, 2, internet_checksum(message, 0));
  return reply;
}

std::vector<std::uint8_t> arp_request(std::uint64_t from_mac, std::uint32_t from, std::uint32_t wanted) {
  constexpr std::uint64_t kRequestForIpv4OnEthernet = 0x0001'0800'06'04'0001;
  std::vector<std::uint8_t> frame(kArpFrameBytes);
  put_big_endian(frame, 0, 6, UINT64_MAX);
  put_big_endian(frame, 6, 6, from_mac);
  put_big_endian(frame, kEtherTypeAt, 2, kArpType);
  put_big_endian(frame, kIpAt, 8, kRequestForIpv4OnEthernet);
  put_big_endian(frame, kArpSenderAt - 6, 6, from_mac);
  put_big_endian(frame, kArpSenderAt, 4, from);
  put_big_endian(frame, kArpFrameBytes - 4, 4, wanted);
  return frame;
}

std::optional<std::uint32_t> arp_sender(FrameBytes frame) {
  if (frame.size() < kArpFrameBytes || get_big_endian(frame, kEtherTypeAt, 2) != kArpType) return {};
  return get_big_endian(frame, kArpSenderAt, 4);
}

}  // namespace weir
