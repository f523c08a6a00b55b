// A switch combines the vectors of its children and passes the result up. On the way down, it gives each its part.
#include <stdatomic.h>
#include <stdlib.h>

#include <weir/handler.h>

#include "combine.h"
#include "protocol.h"

typedef void absorber(const uint32_t* vector);

// In one place, so that its parts do not evict each other from the small data cache.
static struct {
  _Alignas(32) absorber* absorb;
  struct target parent;
  struct target* children;
  uint32_t child_count;
  struct progress {
    atomic_uint busy;  // a handler can lose the CPU to the next one when its slice ends
    uint32_t arrived;
  } pieces[MOST_PIECES];
  _Alignas(32) uint32_t partial[ELEMENTS];
} state;

static void send_piece(const struct target* to, uint16_t piece, const void* data, uint32_t bytes) {
  if (to->handler.cpus == 0) {
    weir_send(to->handler.node, piece, data, bytes);
  } else {
    weir_invoke_with_queue(to->handler, piece_cpu(piece, to->handler), piece, data, bytes);
  }
}

static void pass_up(const uint32_t* vector) {
  send_piece(&state.parent, weir_reply_queue(), vector, weir_args_length());
}

// It makes no call but the last, and so needs no stack, which would take the running result's place in the cache.
ALWAYS_INLINE void absorb(enum operation operation, const uint32_t* vector) {
  const uint16_t piece = weir_reply_queue();
  const uint32_t count = weir_args_length() / sizeof(uint32_t);
  uint32_t* partial = state.partial + piece * weir_mtu() / sizeof(uint32_t);
  struct progress* progress = &state.pieces[piece];
  while (atomic_exchange_explicit(&progress->busy, 1, memory_order_acquire) != 0) continue;
  uint32_t* out = partial;
  if (++progress->arrived == 1) {
    combine(OP_COPY, out, partial, vector, count);
  } else {
    if (progress->arrived == state.child_count) {
      progress->arrived = 0;
      out = weir_send_buffer();
    }
    combine(operation, out, partial, vector, count);
  }
  atomic_store_explicit(&progress->busy, 0, memory_order_release);
  if (out != partial) pass_up(out);
}

#define DEFINE_ABSORBER(op) \
  static void absorb_##op(const uint32_t* vector) { absorb(op, vector); }
#define NAME_ABSORBER(op) [op] = absorb_##op,
EACH_OPERATION(DEFINE_ABSORBER)
static absorber* const kAbsorbers[OPERATIONS] = {EACH_OPERATION(NAME_ABSORBER)};

WEIR_HANDLER(reduce_plan, const struct switch_plan* plan) {
  state.parent = plan->parent;
  state.child_count = weir_stream_length() / sizeof(struct target);
  state.absorb = state.child_count == 1 ? pass_up : kAbsorbers[plan->operation];
  state.children = realloc(state.children, weir_stream_length());
  if (state.children == NULL) weir_fail("reduce: the switch is out of memory");
  weir_stream_take(state.children, 0, weir_stream_length());
  weir_reply(NULL, 0);
}

WEIR_HANDLER(reduce_combine, const uint32_t* vector) { state.absorb(vector); }

// Gets the part of a piece that the hosts below this switch want.
WEIR_HANDLER(reduce_spread, const uint32_t* result) {
  const uint16_t piece = weir_reply_queue();
  const struct span whole = piece_span(piece, weir_mtu());
  const uint32_t first = overlap(whole, state.children[0].wanted).begin;
  for (const struct target *child = state.children, *end = child + state.child_count; child != end; child++) {
    const struct span part = overlap(whole, child->wanted);
    if (part.begin != part.end) send_piece(child, piece, result + (part.begin - first), bytes_in(part));
  }
}
