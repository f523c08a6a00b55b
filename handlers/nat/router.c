#include "router.h"

#include <netinet/if_ether.h>
#include <string.h>

#include <weir/handler.h>

#include "icmp.h"

struct arp_frame {
  struct ether_header ethernet;
  struct ether_arp arp;
};

// Enough for the fragments of a datagram.
enum { MOST_WAITING = 8 };

static uint8_t own_mac[ETH_ALEN];
static uint32_t own_address[2];  // by side
static uint32_t public_addresses;
static uint32_t outside_router;

// By side, and by the last byte of the address. One that has the same byte takes the place.
static struct neighbour {
  struct weir_mutex lock;
  uint32_t address;
  uint8_t mac[ETH_ALEN];
  bool is_known;
  uint8_t waiting_count;
  uint8_t* waiting[MOST_WAITING];  // kept frames, with the oldest first
} neighbours[2][256];

void router_open(uint32_t gateway, uint32_t next_hop, const struct pool* pool) {
  memcpy(own_mac, (uint8_t[]){2, 0, 0, 0, weir_self() >> 8, weir_self()}, ETH_ALEN);
  own_address[INSIDE] = gateway;
  own_address[OUTSIDE] = htonl(pool->first_address);
  public_addresses = pool->addresses;
  outside_router = next_hop;
  weir_metric("outbound_frames", 0);
  weir_metric("inbound_frames", 0);
}

static bool is_public(uint32_t address) { return ntohl(address) - ntohl(own_address[OUTSIDE]) < public_addresses; }
static bool is_own(uint32_t address, enum side side) {
  return side == INSIDE ? address == own_address[INSIDE] : is_public(address);
}

static uint8_t* take_oldest(struct neighbour* neighbour) {
  uint8_t* frame = neighbour->waiting[0];
  memmove(neighbour->waiting, neighbour->waiting + 1, --neighbour->waiting_count * sizeof frame);
  return frame;
}

static struct neighbour* lock_neighbour(uint32_t address, enum side side) {
  struct neighbour* neighbour = &neighbours[side][ntohl(address) % 256];
  weir_lock(&neighbour->lock);
  if (neighbour->address == address) return neighbour;
  while (neighbour->waiting_count != 0) weir_discard(take_oldest(neighbour));
  neighbour->address = address;
  neighbour->is_known = false;
  return neighbour;
}

static void address_to(void* frame, const uint8_t* mac) {
  struct ether_header* header = frame;
  memcpy(header->ether_dhost, mac, ETH_ALEN);
  memcpy(header->ether_shost, own_mac, ETH_ALEN);
}

static void count_frame_for(enum side side) { weir_metric(side == OUTSIDE ? "outbound_frames" : "inbound_frames", 1); }

// ---- ARP

static struct arp_frame make_arp(uint16_t operation, uint32_t from, uint32_t to, const uint8_t* to_mac) {
  struct arp_frame frame = {
      .ethernet.ether_type = htons(ETHERTYPE_ARP),
      .arp.ea_hdr = {htons(ARPHRD_ETHER), htons(ETHERTYPE_IP), ETH_ALEN, sizeof from, htons(operation)}};
  address_to(&frame, to_mac);
  memcpy(frame.arp.arp_sha, own_mac, ETH_ALEN);
  memcpy(frame.arp.arp_spa, &from, sizeof from);
  if (operation == ARPOP_REPLY) memcpy(frame.arp.arp_tha, to_mac, ETH_ALEN);
  memcpy(frame.arp.arp_tpa, &to, sizeof to);
  return frame;
}

static void learn(uint32_t address, const uint8_t* mac, enum side side) {
  struct neighbour* neighbour = lock_neighbour(address, side);
  memcpy(neighbour->mac, mac, ETH_ALEN);
  neighbour->is_known = true;
  while (neighbour->waiting_count != 0) {
    uint8_t* frame = take_oldest(neighbour);
    address_to(frame, mac);
    count_frame_for(side);
    weir_forward_kept(frame, weir_kept_length(frame));
  }
  weir_unlock(&neighbour->lock);
}

static void receive_arp(const struct ether_arp* arp, enum side side) {
  uint32_t sender = 0;
  uint32_t target = 0;
  memcpy(&sender, arp->arp_spa, sizeof sender);
  memcpy(&target, arp->arp_tpa, sizeof target);
  if (arp->arp_pro != htons(ETHERTYPE_IP) || (!is_own(target, side) && target != sender)) return;
  if (side == INSIDE || sender == outside_router) learn(sender, arp->arp_sha, side);
  if (arp->arp_op != htons(ARPOP_REQUEST) || !is_own(target, side)) return;
  const struct arp_frame reply = make_arp(ARPOP_REPLY, target, sender, arp->arp_sha);
  weir_send(WEIR_ETHERNET, WEIR_ETHERNET_QUEUE, &reply, sizeof reply);
}

// ---- IP

bool router_receive(struct packet* packet, uint8_t* frame, uint32_t length, enum side from) {
  const struct ether_header* header = (const struct ether_header*)frame;
  if (length >= sizeof(struct arp_frame) && header->ether_type == htons(ETHERTYPE_ARP))
    receive_arp(&((const struct arp_frame*)frame)->arp, from);
  if (!packet_parse(packet, frame, length) || header->ether_type != htons(ETHERTYPE_IP) ||
      memcmp(header->ether_dhost, own_mac, ETH_ALEN) != 0)
    return false;
  const uint32_t to = packet->ip->daddr;
  const bool is_for_self = is_public(to) || is_own(to, from);
  if (is_for_self && icmp_make_reply(packet)) {
    address_to(frame, header->ether_shost);
    weir_send(WEIR_ETHERNET, WEIR_ETHERNET_QUEUE, frame, length);
    return false;
  }
  const bool may_cross = is_for_self == (from == OUTSIDE);
  if (!may_cross) weir_metric("refused_frames", 1);
  return may_cross;
}

void router_forward(const struct packet* packet, uint8_t* frame, uint32_t length, enum side from) {
  static const uint8_t broadcast[ETH_ALEN] = {255, 255, 255, 255, 255, 255};
  --packet->ip->ttl;
  packet_adjust(&packet->ip->check, htons(1 << 8), 0);
  const enum side to = from == INSIDE ? OUTSIDE : INSIDE;
  const uint32_t next = to == OUTSIDE ? outside_router : packet->ip->daddr;
  struct neighbour* neighbour = lock_neighbour(next, to);
  const bool is_known = neighbour->is_known;
  if (is_known) {
    address_to(frame, neighbour->mac);
  } else {
    if (neighbour->waiting_count == MOST_WAITING) weir_discard(take_oldest(neighbour));
    uint8_t* kept = weir_keep();
    if (kept != NULL) neighbour->waiting[neighbour->waiting_count++] = kept;
  }
  weir_unlock(&neighbour->lock);
  if (is_known) {
    count_frame_for(to);
    weir_forward(frame, length);
  } else {
    // In the frame's place, it is flooded only to the other side.
    const struct arp_frame request = make_arp(ARPOP_REQUEST, own_address[to], next, broadcast);
    weir_forward(&request, sizeof request);
  }
}
