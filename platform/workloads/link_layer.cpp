#include "workloads/link_layer.hpp"

#include <algorithm>
#include <array>
#include <pcap/dlt.h>

#include <weir/abi/frame_headers.h>

#include "net/internet.hpp"

namespace weir {
namespace {

using CapturedFrame = std::span<const std::uint8_t>;

constexpr std::uint16_t kIpv6Type = 0x86dd;
constexpr std::uint16_t kLeastEtherType = 0x0600;
constexpr std::uint16_t kReservedType = 0xffff;
constexpr int kOpenBsdRawIp = 14;

std::uint16_t type_by_ip_version(CapturedFrame packet) {
  const int version = packet[0] >> 4;
  return version == 4 ? kIpv4Type : version == 6 ? kIpv6Type : kReservedType;
}

// The header is a number of 16 or 32 bits in either byte order, or else PPP's. The number is an EtherType or an address
// family, of which each system has its own for IPv6.
std::uint16_t type_in_loopback_header(CapturedFrame frame) {
  constexpr std::array<std::uint32_t, 8> kMeaningIp{2, 10, 23, 24, 28, 30, 0xff030021, 0xff030057};
  const auto big = static_cast<std::uint32_t>(get_big_endian(frame, 0, 4));
  const std::uint32_t number = std::min(big, __builtin_bswap32(big));
  const auto means_ip = [&](std::uint32_t ip) { return ip == number || ip == big || (ip == 2 && number == ip << 8); };
  if (std::ranges::any_of(kMeaningIp, means_ip)) return type_by_ip_version(frame.subspan(4));
  return number >= kLeastEtherType && number <= kReservedType ? number : kReservedType;
}

// A whole Ethernet frame stays behind the new header, so that all frames of a capture grow alike.
template <std::size_t kOffset>
std::uint16_t type_in_cooked_header(CapturedFrame frame) {
  constexpr std::uint16_t kCookedEthernet = 3;
  const std::uint16_t protocol = get_big_endian(frame, kOffset, 2);
  return protocol == kCookedEthernet ? __builtin_bswap16(WEIR_ETHER_BRIDGED) : protocol;
}

constexpr std::array<LinkLayer, 9> kLinkLayers{{{DLT_EN10MB, kIpAt, nullptr},
                                                {DLT_LINUX_SLL, 16, type_in_cooked_header<14>},
                                                {DLT_LINUX_SLL2, 20, type_in_cooked_header<0>},
                                                {DLT_RAW, 0, type_by_ip_version},
                                                {kOpenBsdRawIp, 0, type_by_ip_version},
                                                {DLT_IPV4, 0, type_by_ip_version},
                                                {DLT_IPV6, 0, type_by_ip_version},
                                                {DLT_NULL, 4, type_in_loopback_header},
                                                {DLT_LOOP, 4, type_in_loopback_header}}};

}  // namespace

const LinkLayer* LinkLayer::find(int type) {
  const auto* known = std::ranges::find(kLinkLayers, type, &LinkLayer::type);
  return known == kLinkLayers.end() ? nullptr : known;
}

std::int64_t LinkLayer::growth() const { return std::int64_t{kIpAt} - header_bytes; }

std::uint64_t LinkLayer::ethernet_length(std::uint64_t length) const {
  return ether_type == nullptr ? length : std::max<std::uint64_t>(length, header_bytes) + growth();
}

Message LinkLayer::as_ethernet(Message frame) const {
  if (ether_type == nullptr) return frame;
  Message ethernet(ethernet_length(frame.size()));
  put_big_endian(ethernet, 0, 6, kMadeUpReceiverMac);
  put_big_endian(ethernet, 6, 6, kMadeUpSenderMac);
  put_big_endian(ethernet, 12, 2, frame.size() > header_bytes ? ether_type(frame) : kReservedType);
  if (frame.size() > header_bytes) std::copy(frame.begin() + header_bytes, frame.end(), ethernet.begin() + kIpAt);
  return ethernet;
}

void clear_cut_header(Message& ethernet, std::uint64_t missing_bytes) {
  const auto length = static_cast<std::uint32_t>(ethernet.size());
  const auto clear_if_cut = [&](std::uint32_t at, std::uint32_t bytes) {
    const bool is_cut = at + bytes + missing_bytes > length;
    if (is_cut) std::fill(ethernet.begin() + at, ethernet.end(), 0);
    return is_cut;
  };
  const weir_frame_header ip = weir_find_ip(ethernet.data(), length);
  const bool is_ipv6 = ip.type == WEIR_ETHER_IPV6;
  if (ip.type == 0 || clear_if_cut(ip.at, is_ipv6 ? WEIR_IPV6_BYTES : WEIR_IPV4_BYTES)) return;
  const weir_frame_header transport = weir_find_transport(ethernet.data() + ip.at, length - ip.at, is_ipv6);
  if (weir_has_ports(transport, length - ip.at)) clear_if_cut(ip.at + transport.at, WEIR_PORTS_BYTES);
}

}  // namespace weir
