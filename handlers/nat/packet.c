#include "packet.h"

#include <netinet/ip_icmp.h>
#include <netinet/tcp.h>
#include <netinet/udp.h>
#include <stddef.h>

#include <weir/abi/frame_headers.h>

bool packet_parse(struct packet* packet, uint8_t* frame, uint32_t length) {
  const struct weir_frame_header found = weir_find_ip(frame, length);
  return found.type == WEIR_ETHER_IPV4 && packet_parse_ip(packet, frame + found.at, length - found.at);
}

bool packet_parse_ip(struct packet* packet, void* header, uint32_t length) {
  struct iphdr* ip = header;
  const uint32_t header_bytes = 4 * ip->ihl;
  uint32_t bytes = ntohs(ip->tot_len);
  // A sender that leaves segmentation to its NIC may also leave the length 0.
  if (bytes == 0 || bytes > length) bytes = length;
  if (ip->version != 4 || header_bytes < sizeof *ip || header_bytes > bytes) return false;

  const uint16_t fragment = ntohs(ip->frag_off);
  const bool has_ports = (fragment & IP_OFFMASK) == 0 && bytes >= header_bytes + WEIR_PORTS_BYTES;
  *packet = (struct packet){.ip = ip,
                            .ports = has_ports ? (uint16_t*)header + header_bytes / 2 : NULL,
                            .transport_bytes = bytes - header_bytes,
                            .is_fragment = (fragment & (IP_MF | IP_OFFMASK)) != 0};
  return true;
}

static uint16_t* port_at(const struct packet* packet, enum end end) {
  return packet->ports + (packet->ip->protocol == IPPROTO_ICMP ? offsetof(struct icmphdr, un.echo.id) / 2 : end);
}

struct endpoint packet_endpoint(const struct packet* packet, enum end end) {
  const struct iphdr* ip = packet->ip;
  return (struct endpoint){end == SOURCE ? ip->saddr : ip->daddr, packet->ports != NULL ? *port_at(packet, end) : 0,
                           ip->protocol};
}

uint32_t packet_sum(const void* data, uint32_t bytes) {
  const uint8_t* at = data;
  uint32_t sum = bytes % 2 != 0 ? at[bytes - 1] : 0;
#pragma GCC unroll 8
  for (const uint8_t* end = at + (bytes & ~1U); at != end; at += 2) sum += weir_frame_load16(at);
  return sum;
}

static uint32_t halves(uint32_t word) { return (word >> 16) + (word & 0xffff); }
static uint16_t checksum_of(uint32_t sum) { return (uint16_t)~halves(halves(sum)); }

void packet_adjust(uint16_t* checksum, uint32_t old_sum, uint32_t new_sum) {
  *checksum = checksum_of((uint16_t)~*checksum + checksum_of(old_sum) + new_sum);
}

// With a source route, a transport checksum covers the route's last address, and not the header's.
static uint32_t sum_of_final_destination(const struct iphdr* ip) {
  const uint8_t* option = (const uint8_t*)(ip + 1);
  for (const uint8_t* end = (const uint8_t*)ip + 4 * ip->ihl; end - option >= 2 && option[0] != IPOPT_END;) {
    const int bytes = option[0] == IPOPT_NOP ? 1 : option[1];
    if (bytes == 0 || bytes > end - option) break;
    if ((option[0] == IPOPT_LSRR || option[0] == IPOPT_SSRR) && bytes >= 7 && option[2] < bytes) {
      const uint8_t* last = option + bytes - 4;
      return last[0] + last[2] + 256U * (last[1] + last[3]);
    }
    option += bytes;
  }
  return halves(ip->daddr);
}

// The checksum's own field must be 0.
static uint32_t sum_of_transport(const struct packet* packet) {
  const struct iphdr* ip = packet->ip;
  uint32_t bytes = packet->transport_bytes;
  if (ip->protocol == IPPROTO_UDP) {
    const uint32_t claimed = ntohs(((const struct udphdr*)packet->ports)->len);
    if (claimed >= sizeof(struct udphdr) && claimed < bytes) bytes = claimed;
  }
  return halves(ip->saddr) + sum_of_final_destination(ip) + htons(ip->protocol) + htons(bytes) +
         packet_sum(packet->ports, bytes);
}

// `change` is what the rewriting has added to the sum (RFC 1624). A fragment lacks the rest of what the sum covers.
static void mend_transport(const struct packet* packet, uint32_t change, bool recomputes) {
  const bool is_udp = packet->ip->protocol == IPPROTO_UDP;
  const uint32_t at = is_udp ? offsetof(struct udphdr, check) : offsetof(struct tcphdr, check);
  if (packet->transport_bytes < at + 2) return;
  uint16_t* check = packet->ports + at / 2;
  if (recomputes && !packet->is_fragment) {
    *check = 0;
    *check = checksum_of(sum_of_transport(packet));
  } else if (is_udp && *check == 0) {
    return;  // To UDP, 0 means that there is no checksum.
  } else {
    *check = checksum_of((uint16_t)~*check + change);
  }
  if (is_udp && *check == 0) *check = 0xffff;
}

void packet_rewrite(const struct packet* packet, enum end end, struct endpoint to, bool recomputes) {
  struct iphdr* ip = packet->ip;
  const struct endpoint from = packet_endpoint(packet, end);
  const uint32_t change = halves(~from.address) + halves(to.address);
  if (end == SOURCE) {
    ip->saddr = to.address;
  } else {
    ip->daddr = to.address;
  }
  const uint16_t old_sum = ~ip->check;
  ip->check = 0;
  ip->check = checksum_of(recomputes ? packet_sum(ip, 4 * ip->ihl) : old_sum + change);
  if (packet->ports == NULL) return;
  *port_at(packet, end) = to.port;
  if (ip->protocol == IPPROTO_ICMP) {
    packet_adjust(packet->ports + offsetof(struct icmphdr, checksum) / 2, from.port, to.port);
  } else {
    mend_transport(packet, change + (uint16_t)~from.port + to.port, recomputes);
  }
}
