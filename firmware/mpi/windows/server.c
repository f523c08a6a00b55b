// The target's side: a task that carries out orders, one at a time, which makes them atomic and keeps them in order.
#include <stdlib.h>
#include <string.h>

#include <weir/process.h>

#include "../messages/network.h"
#include "window.h"

struct contender {
  struct node node;
  struct envelope envelope;
  int type;
};

// Takes over the data, which is from the heap. The server never waits for a send, since the origin may be busy.
static void answer(struct envelope origin, char* data, size_t bytes) {
  MPI_Request send = wmpi_begin(MODE_STANDARD, raw_span(data, bytes), origin);
  send->staging = data;
  wmpi_free_request(send);
}

// In the order of asking, so that those who share the lock cannot keep others out for ever.
static void grant_locks(MPI_Win win) {
  for (struct contender* first = NULL; (first = ITEM_OF(win->contenders.first, struct contender, node)) != NULL;) {
    if (first->type == MPI_LOCK_EXCLUSIVE ? win->holders != 0 : win->holders < 0) return;
    win->holders += first->type == MPI_LOCK_EXCLUSIVE ? -1 : 1;
    answer(first->envelope, NULL, 0);
    list_take_first(&win->contenders);
    free(first);
  }
}

// Packed items are combined where they lie, unless their type has padding.
static void combine_packed(MPI_Op op, const char* packed, struct span target) {
  if (op == MPI_REPLACE) {
    wmpi_unpack(packed, span_bytes(target), target);
  } else if (wmpi_extent(target.type) == (MPI_Aint)target.type->size) {
    wmpi_combine(op, packed, target);
  } else {
    char* padded = wmpi_allocate_unset(target.count * wmpi_extent(target.type));
    wmpi_unpack(packed, span_bytes(target), span_of(padded, target.count, target.type));
    wmpi_combine(op, padded, target);
    free(padded);
  }
}

static void update(const struct order* order, struct envelope origin) {
  const struct run *runs = (const struct run*)(order + 1), *end = runs + order->run_count;
  const char* data = (const char*)end;
  MPI_Datatype type = wmpi_Datatype_of(order->type);
  MPI_Op op = wmpi_Op_of(order->detail);
  size_t bytes = 0;
  for (const struct run* run = runs; run < end; run++) bytes += run->count * type->size;
  char* before = order->tag != NO_ANSWER ? wmpi_allocate_unset(bytes) : NULL;
  for (size_t done = 0; runs < end; done += runs++->count * type->size) {
    const struct span target = span_of((char*)(uintptr_t)weir_process->start + runs->offset, runs->count, type);
    if (before != NULL) wmpi_pack(target, before + done);
    const bool is_unequal = order->kind == ORDER_SWAP_IF_EQUAL && memcmp(target.base, data + bytes, bytes) != 0;
    if (op != MPI_NO_OP && !is_unequal) combine_packed(op, data + done, target);
  }
  if (before != NULL) answer(origin, before, bytes);
}

static void carry_out(const struct order* order, int world_rank) {
  MPI_Win win = (MPI_Win)(uintptr_t)order->window;
  const struct envelope origin = {win->comm, world_rank, order->tag, CHANNEL_PRIVATE};
  if (order->kind == ORDER_LOCK) {
    struct contender* contender = wmpi_allocate_unset(sizeof *contender);
    *contender = (struct contender){.envelope = origin, .type = order->detail};
    list_append(&win->contenders, &contender->node);
    grant_locks(win);
  } else if (order->kind == ORDER_UNLOCK) {
    win->holders += win->holders < 0 ? 1 : -1;
    grant_locks(win);
  } else if (order->kind == ORDER_FLUSH) {
    answer(origin, NULL, 0);
  } else {
    update(order, origin);
  }
}

static int serve(void* unused) {
  (void)unused;
  for (;;) {
    MPI_Status status;
    struct message* message = wmpi_await_window_message(&status);
    const struct span parcel = raw_span(wmpi_allocate_unset(status.wmpi_bytes), status.wmpi_bytes);
    if (wmpi_finish(wmpi_begin_matched(message, parcel, MPI_COMM_SELF), MPI_STATUS_IGNORE) != MPI_SUCCESS)
      wmpi_fatal("the network failed to deliver a one-sided operation of rank %d", status.MPI_SOURCE);
    for (const char* next = parcel.base; next < parcel.base + parcel.count; next += ((struct order*)next)->bytes)
      carry_out((struct order*)next, status.MPI_SOURCE);
    free(parcel.base);
  }
  return MPI_SUCCESS;
}

void wmpi_start_window_server(void) {
  static MPI_Request server;
  if (server != MPI_REQUEST_NULL) return;
  wmpi_expose_memory();
  wmpi_start_task(serve, NULL, MPI_COMM_SELF, &server);
}
