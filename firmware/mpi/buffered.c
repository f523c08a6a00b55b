// Buffered sends, whose data waits in the buffer that the program has attached.
#include <string.h>

#include "requests.h"

// In the buffer, in the order of their addresses. The data follows.
struct parcel {
  struct parcel* next;
  MPI_Request send;
  char* end;
};

_Static_assert(sizeof(struct parcel) + _Alignof(struct parcel) <= MPI_BSEND_OVERHEAD, "with its padding");

static char* buffer;
static int buffer_bytes;
static struct parcel* parcels;

// Waits for those of fewer bytes than this.
static void reclaim(size_t awaited_below) {
  for (struct parcel** link = &parcels; *link != NULL;) {
    MPI_Request send = (*link)->send;
    if (send->awaited != 0 && span_bytes(send->span) >= awaited_below) {
      link = &(*link)->next;
      continue;
    }
    *link = (*link)->next;
    const int error = wmpi_finish(send, MPI_STATUS_IGNORE);
    if (error != MPI_SUCCESS) wmpi_raise(MPI_COMM_WORLD, error, "an earlier buffered send");
  }
}

static struct parcel* place(size_t bytes) {
  uintptr_t start = (uintptr_t)buffer;
  for (struct parcel** link = &parcels;; link = &(*link)->next) {
    start += -start % _Alignof(struct parcel);
    const uintptr_t end = start + sizeof(struct parcel) + bytes;
    if (end <= (*link != NULL ? (uintptr_t)*link : (uintptr_t)buffer + buffer_bytes)) {
      *(struct parcel*)start = (struct parcel){*link, NULL, (char*)end};
      return *link = (struct parcel*)start;
    }
    if (*link == NULL) return NULL;
    start = (uintptr_t)(*link)->end;
  }
}

int wmpi_send_buffered(struct span span, struct envelope to) {
  if (buffer == NULL) return ERR_BSEND_FULL;
  wmpi_poll();
  reclaim(0);
  struct parcel* parcel = place(span_bytes(span));
  if (parcel == NULL) {
    reclaim(wmpi_eager_limit() + 1);  // short sends complete whatever their receivers do
    parcel = place(span_bytes(span));
  }
  if (parcel == NULL) return ERR_BSEND_FULL;
  wmpi_pack(span, parcel + 1);
  parcel->send = wmpi_make_request(MODE_STANDARD, raw_span(parcel + 1, span_bytes(span)), to);
  return wmpi_start(parcel->send);
}

void wmpi_flush_buffered(void) { reclaim(SIZE_MAX); }

int MPI_Buffer_attach(void* start, int bytes) {
  REQUIRE(NULL, bytes >= 0, MPI_ERR_ARG);
  REQUIRE(NULL, buffer == NULL && (start != NULL || bytes == 0), MPI_ERR_BUFFER);
  buffer = start;
  buffer_bytes = bytes;
  return MPI_SUCCESS;
}

int MPI_Buffer_detach(void* start, int* bytes) {
  wmpi_flush_buffered();
  memcpy(start, &buffer, sizeof buffer);
  *bytes = buffer_bytes;
  buffer = NULL;
  buffer_bytes = 0;
  return MPI_SUCCESS;
}

PROFILED(MPI_Buffer_attach, MPI_Buffer_detach);
