// The hash table of the nodes that have unsettled messages, and the line in which they wait for the DMA engine.
#include "firmware.h"

#define BUCKET_BITS 6

static struct peer pool[PENDINGS];  // each peer has a message, so these never run out
static uint32_t touched;
static struct peer* free_peers;
static struct peer* buckets[1 << BUCKET_BITS];
static struct peer* first_ready;
static struct peer* last_ready;

uint32_t peers_taken;

static uint32_t key_of(uint16_t node, bool unordered) { return (uint32_t)node << 1 | unordered; }

// The nodes that one talks to are often a power of two apart.
static struct peer** bucket_of(uint32_t key) { return &buckets[key * 0x9e3779b1 >> (32 - BUCKET_BITS)]; }

struct peer* peer_find(uint16_t node, bool unordered) {
  const uint32_t key = key_of(node, unordered);
  struct peer* peer = *bucket_of(key);
  while (peer != NULL && peer->key != key) peer = peer->next;
  return peer;
}

static struct peer* open_peer(uint32_t key) {
  struct peer* peer = free_peers;
  if (peer != NULL) {
    free_peers = peer->next;
  } else {
    peer = &pool[touched++];
  }
  peers_taken++;
  peer->key = key;
  peer->state = FLOWING;
  peer->next = *bucket_of(key);
  *bucket_of(key) = peer;
  return peer;
}

static void leave_line(struct peer* peer) {
  struct peer* before = NULL;
  struct peer** link = &first_ready;
  for (; *link != peer; link = &before->next_ready) before = *link;
  *link = peer->next_ready;
  if (last_ready == peer) last_ready = before;
  peer->ready = false;
}

static void close_peer(struct peer* peer) {
  if (peer->ready) leave_line(peer);
  struct peer** link = bucket_of(peer->key);
  while (*link != peer) link = &(*link)->next;
  *link = peer->next;
  peer->next = free_peers;
  free_peers = peer;
  peers_taken--;
}

// `peer` is what peer_find() gave.
void peer_append(struct peer* peer, struct pending* send) {
  if (peer == NULL) {
    peer = open_peer(key_of(send->transfer.nid, is_unordered(send->kind)));
    peer->first = send;
  } else {
    peer->last->next = send;
  }
  peer->last = send;
  if (peer->unsent == NULL) peer->unsent = send;
  send->next = NULL;
  send->peer = peer;
}

// A peer that this closes has no `first`, and can be looked at until the next peer_append().
void peer_remove(struct pending* send) {
  struct peer* peer = send->peer;
  struct pending* before = NULL;
  struct pending** link = &peer->first;
  for (; *link != send; link = &before->next) before = *link;
  *link = send->next;
  if (peer->last == send) peer->last = before;
  if (peer->unsent == send) peer->unsent = send->next;
  if (send->state == AWAITED) peer->awaited--;
  send->peer = NULL;
  if (peer->first == NULL) close_peer(peer);
}

void peer_make_ready(struct peer* peer) {
  if (peer->ready) return;
  peer->ready = true;
  peer->next_ready = NULL;
  *(first_ready == NULL ? &first_ready : &last_ready->next_ready) = peer;
  last_ready = peer;
}

struct peer* peer_take_ready(void) {
  struct peer* peer = first_ready;
  if (peer != NULL) leave_line(peer);
  return peer;
}

void peers_visit(void (*visit)(struct peer*, uint32_t), uint32_t argument) {
  for (uint32_t i = 0; i < touched; i++) {
    if (pool[i].first != NULL) visit(&pool[i], argument);
  }
}
