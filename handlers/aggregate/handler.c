// Adds up the workers' vectors in the switch, as SwitchML does. The switch has no timers: it only answers.
#include <string.h>

#include <weir/handler.h>

#include "protocol.h"

// Each slot has two copies, which its chunks use in turn. The older is the shadow, for a worker whose sum was lost.
static struct copy {
  struct weir_mutex lock;
  uint32_t chunk;
  uint64_t seen;  // a bit for each worker
  uint32_t sums[CHUNK_VALUES];
} pool[2 * SLOTS];

static weir_node all_workers;

WEIR_STARTUP(find_workers) { all_workers = weir_node_named("workers"); }

// True if the piece has become the chunk's sum, and then `to` is who needs that.
static bool add_piece(struct copy* copy, struct piece* piece, uint32_t count, weir_node* to) {
  if (piece->chunk < copy->chunk) return false;  // a straggler, whose sender has its sum
  if (piece->chunk > copy->chunk) {
    // Its sender has the sum of the chunk between. So all have sent that, and none needs the older sum any more.
    copy->chunk = piece->chunk;
    copy->seen = 0;
  }
  const uint64_t bit = 1ULL << piece->worker;
  const bool is_repeat = (copy->seen & bit) != 0;
  if (copy->seen == 0) {
    memcpy(copy->sums, piece->values, 4 * count);
  } else if (!is_repeat) {
    for (uint32_t i = 0; i < count; i++) copy->sums[i] += piece->values[i];
  }
  copy->seen |= bit;
  if (copy->seen != UINT64_MAX >> (MOST_WORKERS - piece->workers)) return false;
  memcpy(piece->values, copy->sums, 4 * count);
  *to = is_repeat ? weir_source() : all_workers;
  return true;
}

WEIR_PACKET_HANDLER(aggregate, struct piece* piece, uint32_t length) {
  if (length < piece_bytes(1) || length > sizeof *piece) return;
  if (piece->worker >= piece->workers || piece->workers > MOST_WORKERS) return;
  struct copy* copy = &pool[piece->chunk % (2 * SLOTS)];
  weir_node to = 0;
  weir_lock(&copy->lock);
  const bool has_sum = add_piece(copy, piece, (length - piece_bytes(0)) / 4, &to);
  weir_unlock(&copy->lock);
  if (has_sum) weir_send(to, SUMS_QUEUE, piece, length);
}
