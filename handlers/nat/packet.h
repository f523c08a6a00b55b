// Reads and rewrites the addresses and ports of TCP and UDP over IPv4. The identifier of an ICMP echo counts as a port.
#pragma once

#include <netinet/ip.h>
#include <stdbool.h>

enum end { SOURCE, DESTINATION };

// In the network's byte order.
struct endpoint {
  uint32_t address;
  uint16_t port;
  uint8_t protocol;
};

struct packet {
  struct iphdr* ip;
  uint16_t* ports;           // where the transport header starts; null in a later fragment, or if they are cut off
  uint32_t transport_bytes;  // without the frame's padding and trailer
  bool is_fragment;
};

// False if the frame holds no IPv4, or its header makes no sense.
bool packet_parse(struct packet* packet, uint8_t* frame, uint32_t length);
// The same for what starts with the IP header, and has at least its 20 bytes.
bool packet_parse_ip(struct packet* packet, void* header, uint32_t length);

static inline bool packet_has_ports(const struct packet* packet) {
  return packet->ip->protocol == IPPROTO_TCP || packet->ip->protocol == IPPROTO_UDP;
}

struct endpoint packet_endpoint(const struct packet* packet, enum end end);

// Without `recomputes`, it only adjusts the checksums, so one that was wrong stays wrong.
void packet_rewrite(const struct packet* packet, enum end end, struct endpoint to, bool recomputes);

// The Internet checksum (RFC 1071) comes out the same in either byte order, so these swap no bytes.
uint32_t packet_sum(const void* data, uint32_t bytes);
// Mends a checksum after a part of what it covers has changed from one sum to another.
void packet_adjust(uint16_t* checksum, uint32_t old_sum, uint32_t new_sum);
