// Network address translation. One rule binds nat_outbound to the inside port, and another nat_inbound to the outside.
#include <arpa/inet.h>
#include <stdlib.h>
#include <string.h>

#include <weir/handler.h>

#include "bindings.h"
#include "icmp.h"
#include "packet.h"
#include "router.h"
#include "servers.h"

static bool recomputes;
static bool routes;
static bool translates_icmp;

static uint32_t number_setting(const char* name, const char* otherwise) {
  return strtoul(weir_setting(name, otherwise), NULL, 10);
}

// In the network's byte order.
static uint32_t address_setting(const char* name, const char* otherwise) {
  struct in_addr address;
  if (inet_pton(AF_INET, weir_setting(name, otherwise), &address) == 1) return address.s_addr;
  char cause[64];
  weir_refuse(strcat(strcat(strcpy(cause, "'"), name), "' must be an IPv4 address, such as 203.0.113.1"));
}

WEIR_STARTUP(configure) {
  const uint32_t first = address_setting("public", "203.0.113.1");
  const struct pool pool = {.first_address = ntohl(first),
                            .addresses = number_setting("addresses", "16"),
                            .ports = number_setting("ports", "64512"),
                            .tcp_seconds = number_setting("tcp_seconds", "7440"),
                            .udp_seconds = number_setting("udp_seconds", "300")};
  recomputes = strcmp(weir_setting("checksums", "recompute"), "recompute") == 0;
  routes = *weir_setting("gateway", "") != 0;
  translates_icmp = routes || strcmp(weir_setting("icmp", "pass"), "translate") == 0;
  bindings_open(pool);
  servers_open(weir_setting("servers", ""), first, UINT16_MAX - pool.ports);
  if (routes) router_open(address_setting("gateway", ""), address_setting("next_hop", ""), &pool);
  weir_metric("refused_frames", 0);
}

// Only the first fragment has ports, so it leaves its new address here for the others. Newer datagrams take the place.
static struct fragment_note {
  struct weir_mutex lock;
  uint32_t source, destination, id, address;
} notes[1024];

// A packet with ports writes the note, and any other reads it. False if there is none to read.
static bool share_with_fragments(const struct packet* packet, uint32_t* address) {
  const struct iphdr* ip = packet->ip;
  const uint32_t id = ip->id | (uint32_t)ip->protocol << 16;
  struct fragment_note* note = &notes[(ip->saddr + 31 * ip->daddr + id) * 0x9e3779b1U >> 22];
  weir_lock(&note->lock);
  if (packet->ports != NULL) {
    note->source = ip->saddr;
    note->destination = ip->daddr;
    note->id = id;
    note->address = *address;
  }
  const bool is_noted = note->source == ip->saddr && note->destination == ip->daddr && note->id == id;
  if (is_noted) *address = note->address;
  weir_unlock(&note->lock);
  return is_noted;
}

// Finds what that end of the packet is to become. False if it may not pass.
static bool look_up(const struct packet* packet, enum end end, struct endpoint* endpoint) {
  *endpoint = packet_endpoint(packet, end);
  if (packet->ports == NULL) {
    endpoint->address = bindings_first_address();
    return share_with_fragments(packet, &endpoint->address) || end == SOURCE;
  }
  if (!(end == SOURCE ? bindings_to_public(endpoint) : bindings_to_private(endpoint))) return false;
  return !packet->is_fragment || share_with_fragments(packet, &endpoint->address);
}

// False if it may not pass.
static bool translate(const struct packet* packet, enum end end) {
  if (packet->ip->protocol == IPPROTO_ICMP && !icmp_is_echo(packet, end)) return icmp_translate_error(packet, end);
  struct endpoint endpoint;
  if (!look_up(packet, end, &endpoint)) return false;
  packet_rewrite(packet, end, endpoint, recomputes);
  return true;
}

static bool is_translatable(const struct packet* packet) {
  return packet_has_ports(packet) || (translates_icmp && packet->ip->protocol == IPPROTO_ICMP);
}

// As a part of the wire, which lets pass what it does not understand.
__attribute__((flatten)) static void bridge(uint8_t* frame, uint32_t length, enum end end) {
  struct packet packet;
  if (!packet_parse(&packet, frame, length) || !is_translatable(&packet) || translate(&packet, end)) {
    weir_forward(frame, length);
  } else {
    weir_metric("refused_frames", 1);
  }
}

static void route(uint8_t* frame, uint32_t length, enum end end) {
  const enum side from = end == SOURCE ? INSIDE : OUTSIDE;
  struct packet packet;
  if (!router_receive(&packet, frame, length, from)) return;
  if (packet.ip->ttl > 1 && is_translatable(&packet) && translate(&packet, end)) {
    router_forward(&packet, frame, length, from);
  } else {
    weir_metric("refused_frames", 1);
  }
}

WEIR_PACKET_HANDLER(nat_outbound, uint8_t* frame, uint32_t length) { (routes ? route : bridge)(frame, length, SOURCE); }
WEIR_PACKET_HANDLER(nat_inbound, uint8_t* frame, uint32_t length) {
  (routes ? route : bridge)(frame, length, DESTINATION);
}
