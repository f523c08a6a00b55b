// Flow control. A rank always has room for a share of messages and bytes from every other rank, even while it computes.
//
// A sender that has used half of its share asks for new credit, by a bit in a message, and the receiver answers when it
// sees that message. A sender that is out of bytes sends guarded messages, whose data it keeps until the receiver has
// taken it. One that is out of messages keeps its sends in the library. A receiver that holds its limit of unexpected
// messages gives no credit for bytes, but still gives it for messages, so every send can reach its receive.
#include <stdlib.h>

#include <weir/process.h>

#include "network.h"

// With fewer messages in a share, the answers would add more than 3% to the traffic. But each needs room in a queue.
#define LEAST_SHARE 64
#define MOST_ADDED_MESSAGES 250000
#define FIRST_PEERS 32

// Only ranks that this one has sent to have a record, in a hash table.
struct peer {
  uint32_t key;  // 1 more than its rank in the world
  bool is_asked;
  struct load used;
  struct load used_since_asking;
  struct list held_back;
};

static struct peer first_peers[FIRST_PEERS], *peers = first_peers;
static uint32_t peer_count, peer_mask = FIRST_PEERS - 1;

void wmpi_open_credit(void) {
  const uint32_t ranks = weir_process->ranks;
  const struct load limit = {wmpi_setting("WEIR_MPI_UNEXPECTED_MESSAGES", 16000, 1 << 20),
                             wmpi_setting("WEIR_MPI_UNEXPECTED_BYTES", 32 << 20, 1 << 30)};
  const uint32_t least = weir_min(MOST_ADDED_MESSAGES / ranks, (uint32_t)LEAST_SHARE) ?: 1;
  wmpi_network.limit = limit;
  wmpi_network.share =
      (struct load){limit.messages / ranks > least ? limit.messages / ranks : least, limit.bytes / ranks};
}

static struct peer* place_of(uint32_t key) {
  uint32_t at = key * 0x9e3779b97f4a7c15 >> 40;
  while (peers[at & peer_mask].key != key && peers[at & peer_mask].key != 0) at++;
  return &peers[at & peer_mask];
}

__attribute__((noinline)) static void grow(void) {
  struct peer *old = peers, *end = peers + peer_mask + 1;
  peer_mask = 2 * peer_mask + 1;
  peers = wmpi_allocate((peer_mask + 1) * sizeof *peers);
  for (const struct peer* peer = old; peer < end; peer++) {
    if (peer->key != 0) *place_of(peer->key) = *peer;
  }
  if (old != first_peers) free(old);
}

static inline struct peer* peer_of(int world_rank) {
  if (peer_count > peer_mask / 4 * 3) grow();
  struct peer* peer = place_of(world_rank + 1);
  peer_count += peer->key == 0;
  peer->key = world_rank + 1;
  return peer;
}

static bool takes_message(const struct peer* peer) { return peer->used.messages < wmpi_network.share.messages; }

static bool takes_bytes(const struct peer* peer, size_t bytes) {
  return peer->used.bytes + bytes < wmpi_network.share.bytes;
}

// Returns whether the message should ask for more.
static inline bool charge(struct peer* peer, uint32_t bytes) {
  peer->used.messages++;
  peer->used.bytes += bytes;
  if (!peer->is_asked) {
    return peer->is_asked = peer->used.messages >= wmpi_network.share.messages / 2 ||
                            peer->used.bytes > wmpi_network.share.bytes / 2;
  }
  peer->used_since_asking.messages++;
  peer->used_since_asking.bytes += bytes;
  return false;
}

static void spend(struct peer* peer, MPI_Request send) {
  const size_t bytes = span_bytes(send->span);
  const uint64_t protocol = awaits_match(send) ? BIT_LONG : takes_bytes(peer, bytes) ? 0 : BIT_GUARDED;
  wmpi_put_message(send, protocol, charge(peer, protocol == 0 ? (uint32_t)bytes : 0));
}

bool wmpi_take_credit(int world_rank, size_t bytes, bool* asks) {
  struct peer* peer = peer_of(world_rank);
  if (bytes > wmpi_network.eager_limit || !takes_message(peer) || !takes_bytes(peer, bytes)) return false;
  *asks = charge(peer, (uint32_t)bytes);
  return true;
}

void wmpi_start_send(MPI_Request send) {
  if (send->staging != NULL) wmpi_pack(send->span, send->staging);
  send->awaited = 1;
  struct peer* peer = peer_of(world_rank_of(send->envelope));
  send->is_waiting = !takes_message(peer);
  send->is_waiting ? list_append(&peer->held_back, &send->among_waiting) : spend(peer, send);
}

static void stop_holding(struct peer* peer, MPI_Request send) {
  send->is_waiting = false;
  list_remove(&peer->held_back, &send->among_waiting);
}

void wmpi_renew_credit(int world_rank, bool is_full) {
  struct peer* peer = peer_of(world_rank);
  peer->used = peer->used_since_asking;
  if (is_full) peer->used.bytes = wmpi_network.share.bytes;
  peer->used_since_asking = (struct load){0, 0};
  peer->is_asked = false;
  while (peer->held_back.first != NULL && takes_message(peer)) {
    MPI_Request send = ITEM_OF(peer->held_back.first, struct wmpi_request, among_waiting);
    stop_holding(peer, send);
    spend(peer, send);
  }
}

// A short standard send that has left is never cancelled.
void wmpi_cancel_send(MPI_Request send) {
  const int world_rank = world_rank_of(send->envelope);
  if (send->is_waiting) {
    stop_holding(peer_of(world_rank), send);
    send->status.wmpi_cancelled = true;
    wmpi_advance(send);
  } else if (awaits_match(send)) {
    wmpi_notify(weir_id_of_rank(world_rank), NOTICE_CANCEL, name_of(send));
  }
}
