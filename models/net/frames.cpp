#include "net/frames.hpp"

#include <weir/abi/frame_headers.h>

#include "base/random.hpp"
#include "net/internet.hpp"

namespace weir {
namespace {

struct IpPacket {
  std::size_t at;
  bool is_v6;
};

std::optional<IpPacket> find_ip_packet(std::span<const std::uint8_t> frame) {
  const weir_frame_header ip = weir_find_ip(frame.data(), frame.size());
  const bool is_v6 = ip.type == WEIR_ETHER_IPV6;
  if (ip.type == 0 || frame[ip.at] >> 4 != (is_v6 ? 6 : 4)) return {};
  const std::size_t bytes = is_v6 ? std::uint32_t{WEIR_IPV6_BYTES} : weir_ipv4_header_bytes(&frame[ip.at]);
  if (bytes < WEIR_IPV4_BYTES || frame.size() < ip.at + bytes) return {};
  return IpPacket{ip.at, is_v6};
}

}  // namespace

std::optional<std::uint64_t> flow_hash(std::span<const std::uint8_t> frame) {
  const std::optional<IpPacket> found = find_ip_packet(frame);
  if (!found) return {};
  const std::span ip = frame.subspan(found->at);
  const weir_frame_header transport = weir_find_transport(ip.data(), ip.size(), found->is_v6);
  // Only the first fragment has ports, and it must go the way of the others.
  const bool is_fragment = found->is_v6 ? ip[6] == WEIR_IP_FRAGMENT : (get_big_endian(ip, 6, 2) & 0x3fff) != 0;
  const bool has_ports = !is_fragment && weir_has_ports(transport, ip.size());
  const std::size_t bytes = found->is_v6 ? 16 : 4;
  std::uint64_t hash = transport.type;
  for (const std::size_t end : {0, 1}) {
    const auto* address = reinterpret_cast<const char*>(&ip[(found->is_v6 ? 8 : 12) + end * bytes]);
    const std::uint64_t port = has_ports ? get_big_endian(ip, transport.at + 2 * end, 2) : 0;
    hash += Random(port, std::string_view(address, bytes)).next();
  }
  return hash;
}

void mark_congestion(std::span<std::uint8_t> frame) {
  const std::optional<IpPacket> found = find_ip_packet(frame);
  if (!found) return;
  const std::span ip = frame.subspan(found->at);
  const std::uint8_t bits = found->is_v6 ? 0x30 : 0x03;
  if ((ip[1] & bits) == 0) return;
  if (found->is_v6) {
    if (WEIR_IPV6_BYTES + get_big_endian(ip, 4, 2) <= ip.size()) ip[1] |= bits;
    return;
  }
  const std::span header = ip.first(weir_ipv4_header_bytes(ip.data()));
  if (internet_checksum(header, 0) != 0) return;
  header[1] |= bits;
  put_big_endian(header, 10, 2, 0);
  put_big_endian(header, 10, 2, internet_checksum(header, 0));
}

}  // namespace weir
