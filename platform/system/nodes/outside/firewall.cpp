#include "system/nodes/outside/firewall.hpp"

#include <algorithm>
#include <fmt/format.h>
#include <netinet/in.h>

#include "base/error.hpp"

namespace weir {

void Firewall::allow(const std::string& text) {
  if (text == "all") {
    for (const char* part : {"loopback", "dns", "0.0.0.0/0"}) allow(part);
  } else if (text == "loopback") {
    permits_.push_back({Zone::loopback});
  } else if (text == "dns") {
    permits_.push_back({Zone::name_server, {}, kDnsPort});
  } else if (text.find_first_not_of("0123456789") == std::string::npos) {
    permits_.push_back({Zone::loopback, {}, parse_port(text)});
  } else if (text.find_first_not_of("0123456789./:") == std::string::npos) {
    const std::size_t colon = text.find(':');
    const Subnet addresses = Subnet::parse(text.substr(0, colon), 32);
    if (zone_of(addresses.address) != Zone::beyond && zone_of(addresses.address | ~addresses.mask) != Zone::beyond &&
        addresses.mask >> 24 == 255) {
      throw InputError(
          fmt::format("guests cannot reach that. For this machine's loopback, which they see at {}, "
                      "write only the port, or 'loopback'",
                      ipv4_text(network_.address)));
    }
    const std::uint16_t port = colon == std::string::npos ? 0 : parse_port(text.substr(colon + 1));
    permits_.push_back({Zone::beyond, addresses, port});
  } else {
    throw InputError("write a port of this machine's loopback, loopback, dns, ADDRESS[/LENGTH][:PORT] or all");
  }
}

// To a real socket, the networks 0 and 127 are loopback by another name. Multicast and broadcast come last.
Firewall::Zone Firewall::zone_of(std::uint32_t address) const {
  if (address == network_.address) return Zone::loopback;
  if (address == name_server()) return Zone::name_server;
  const std::uint32_t first = address >> 24;
  const bool is_special = first == 0 || first == IN_LOOPBACKNET || first >= 224;
  return is_special || network_.contains(address) ? Zone::unreachable : Zone::beyond;
}

bool Firewall::is_allowed(IpEndpoint destination) const {
  return std::ranges::any_of(permits_, [&, zone = zone_of(destination.address)](const Permit& permit) {
    return permit.zone == zone && permit.addresses.contains(destination.address) &&
           (permit.port == 0 || permit.port == destination.port);
  });
}

std::optional<std::string> Firewall::permit_for(IpEndpoint destination) const {
  const Zone zone = zone_of(destination.address);
  if (zone == Zone::beyond) return destination.port == 0 ? ipv4_text(destination.address) : destination.text();
  if (zone == Zone::loopback && destination.port != 0) return std::to_string(destination.port);
  if (zone == Zone::name_server && destination.port == kDnsPort) return "dns";
  return {};
}

void Firewall::expect_reply_to(const Ipv4Frame& frame) { expected_replies_.add({frame.to, frame.from}); }

// A later fragment cannot change the ports, but it could change TCP's flags.
Firewall::Verdict Firewall::judge(const Ipv4Frame& frame) {
  if (!frame.has_more_fragments && !frame.is_later_fragment) return judge_by_headers(frame);
  if (frame.protocol == IPPROTO_TCP) return Verdict::ignored;
  const std::tuple datagram{frame.from.address, frame.to.address, frame.protocol, frame.identification};
  if (frame.is_later_fragment) return fragmented_.members.contains(datagram) ? Verdict::local : Verdict::ignored;
  const Verdict verdict = judge_by_headers(frame);
  if (verdict == Verdict::local || verdict == Verdict::allowed) fragmented_.add(datagram);
  return verdict;
}

Firewall::Verdict Firewall::judge_by_headers(const Ipv4Frame& frame) const {
  constexpr std::uint8_t kEchoRequest = 8;
  if (!network_.has_host(frame.from.address)) return Verdict::ignored;
  switch (frame.protocol) {
    case IPPROTO_TCP:
      if (!frame.opens_connection()) return Verdict::local;
      break;
    case IPPROTO_UDP:
      if (expected_replies_.members.contains({frame.from, frame.to})) return Verdict::local;
      break;
    case IPPROTO_ICMP:
      if (frame.bytes[frame.transport_at] != kEchoRequest) return Verdict::ignored;
      if (frame.to.address == network_.address || frame.to.address == name_server()) return Verdict::local;
      break;
    default:
      return Verdict::ignored;
  }
  return is_allowed(frame.to) ? Verdict::allowed : Verdict::forbidden;
}

}  // namespace weir
