// Reads and rewrites the addresses and ports of TCP and UDP over IPv4.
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
  uint16_t* ports;           // where the TCP or UDP header starts; null in a later fragment, or if they are cut off
  uint32_t transport_bytes;  // without the frame's padding and trailer
  bool is_fragment;
};

// False if the frame holds something else, or its IP header makes no sense.
bool packet_parse(struct packet* packet, uint8_t* frame, uint32_t length);

struct endpoint packet_endpoint(const struct packet* packet, enum end end);

// Without `recomputes`, it only adjusts the checksums, so one that was wrong stays wrong.
void packet_rewrite(const struct packet* packet, enum end end, struct endpoint to, bool recomputes);
