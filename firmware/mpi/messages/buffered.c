// Buffered sends, whose data waits in the buffer that the program has attached.
#include <string.h>

#include "../requests.h"

// In the buffer, in the order of their addresses. The data follows.
struct parcel {
  struct node node;
  char* end;
};

_Static_assert(sizeof(struct parcel) + _Alignof(struct parcel) <= MPI_BSEND_OVERHEAD, "with its padding");

static char* buffer;
static int buffer_bytes;
static struct list parcels;
static struct node* newest;  // or, once that has gone, the one before its place
static int short_sends;      // which complete soon, unless their receivers are full

static struct parcel* parcel_of(struct node* node) { return ITEM_OF(node, struct parcel, node); }

// In the gap after `previous`, or at the start of the buffer if that is null.
static struct parcel* place_after(struct node* previous, size_t bytes) {
  uintptr_t start = (uintptr_t)(previous ? parcel_of(previous)->end : buffer);
  start += -start % _Alignof(struct parcel);
  const struct node* next = previous ? previous->next : parcels.first;
  if (start + sizeof(struct parcel) + bytes > (next ? (uintptr_t)next : (uintptr_t)buffer + buffer_bytes)) return NULL;
  struct parcel* parcel = (struct parcel*)start;
  parcel->end = (char*)(parcel + 1) + bytes;
  list_insert(&parcels, previous, &parcel->node);
  newest = &parcel->node;
  return parcel;
}

// The search goes round the buffer from the newest, so while sends complete in order it ends at once.
static struct parcel* place(size_t bytes) {
  struct node* previous = newest;
  struct parcel* parcel = NULL;
  do {
    parcel = place_after(previous, bytes);
    previous = previous ? previous->next : parcels.first;
  } while (parcel == NULL && previous != newest);
  return parcel;
}

static void release(MPI_Request send) {
  const struct node* node = &((struct parcel*)send->span.base - 1)->node;
  if (newest == node) newest = node->previous;
  list_remove(&parcels, node);
  short_sends -= span_bytes(send->span) <= wmpi_eager_limit();
}

int wmpi_send_buffered(struct span span, struct envelope to) {
  if (buffer == NULL) return ERR_BSEND_FULL;
  wmpi_poll();
  struct parcel* parcel = place(span_bytes(span));
  if (parcel == NULL) {
    while (short_sends != 0) wmpi_await_event();
    parcel = place(span_bytes(span));
  }
  if (parcel == NULL) return ERR_BSEND_FULL;
  wmpi_pack(span, parcel + 1);
  MPI_Request send = wmpi_make_request(MODE_STANDARD, raw_span(parcel + 1, span_bytes(span)), to);
  send->on_complete = release;
  short_sends += span_bytes(span) <= wmpi_eager_limit();
  wmpi_start(send);
  wmpi_free_request(send);
  return MPI_SUCCESS;
}

int wmpi_Buffer_attach(void* start, int bytes) {
  REQUIRE(bytes >= 0, MPI_ERR_ARG);
  REQUIRE(buffer == NULL && (start != NULL || bytes == 0), MPI_ERR_BUFFER);
  buffer = start;
  buffer_bytes = bytes;
  return MPI_SUCCESS;
}

int wmpi_Buffer_detach(void* start, int* bytes) {
  while (parcels.first != NULL) wmpi_await_event();
  memcpy(start, &buffer, sizeof buffer);
  *bytes = buffer_bytes;
  buffer = NULL;
  buffer_bytes = 0;
  return MPI_SUCCESS;
}
