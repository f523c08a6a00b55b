// Network address translation. One rule binds nat_outbound to the inside port, and another nat_inbound to the outside.
#include <arpa/inet.h>
#include <stdlib.h>
#include <string.h>

#include <weir/handler.h>

#include "bindings.h"
#include "packet.h"

static bool recomputes;

static uint32_t number_setting(const char* name, const char* otherwise) {
  return strtoul(weir_setting(name, otherwise), NULL, 10);
}

WEIR_STARTUP(configure) {
  struct in_addr first;
  if (inet_pton(AF_INET, weir_setting("public", "203.0.113.1"), &first) != 1)
    weir_refuse("'public' must be an IPv4 address, such as 203.0.113.1");
  recomputes = strcmp(weir_setting("checksums", "recompute"), "recompute") == 0;
  bindings_open((struct pool){.first_address = ntohl(first.s_addr),
                              .addresses = number_setting("addresses", "16"),
                              .ports = number_setting("ports", "64512"),
                              .tcp_seconds = number_setting("tcp_seconds", "7440"),
                              .udp_seconds = number_setting("udp_seconds", "300")});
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

static void translate(uint8_t* frame, uint32_t length, enum end end) {
  struct packet packet;
  struct endpoint endpoint;
  if (!packet_parse(&packet, frame, length)) {
    weir_forward(frame, length);
  } else if (look_up(&packet, end, &endpoint)) {
    packet_rewrite(&packet, end, endpoint, recomputes);
    weir_forward(frame, length);
  } else {
    weir_metric("refused_frames", 1);
  }
}

WEIR_PACKET_HANDLER(nat_outbound, uint8_t* frame, uint32_t length) { translate(frame, length, SOURCE); }
WEIR_PACKET_HANDLER(nat_inbound, uint8_t* frame, uint32_t length) { translate(frame, length, DESTINATION); }
