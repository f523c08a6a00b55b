// The life of a request, and the blocking calls that are made of one.
#include "../requests.h"

#include <stdlib.h>

#include "../interface/entry.h"
#include "network.h"

#define MOST_COPIES 64
// A program that only starts requests must not let their events pile up.
#define STARTS_PER_POLL 256

static MPI_Request spare;
static int detached_sends;  // that are not complete
static int copies;          // those of them that are sure to complete

// Most of it is room for a copy, which need not be cleared.
static MPI_Request allocate_request(void) {
  MPI_Request request = wmpi_allocate_unset(sizeof *request);
  request->next = NULL;
  request->notices_ahead = 0;
  return request;
}

inline MPI_Request wmpi_make_request(enum mode mode, struct span span, struct envelope envelope) {
  MPI_Request request = spare ?: allocate_request();
  spare = request->next;
  (void)RETAIN(span.type), (void)RETAIN(envelope.comm);
  request->span = span;
  request->envelope = envelope;
  request->mode = mode;
  request->awaited = 0;
  request->is_persistent = request->is_active = request->is_detached = request->is_waiting = false;
  request->on_complete = NULL;
  request->staging = is_contiguous(span) || mode == MODE_BUFFERED ? NULL : wmpi_allocate_unset(span_bytes(span));
  request->status.MPI_ERROR = MPI_SUCCESS;
  return request;
}

int wmpi_start(MPI_Request request) {
  static unsigned starts;
  if (++starts % STARTS_PER_POLL == 0 && wmpi_task == NULL) wmpi_poll();
  const bool has_peer = request->envelope.rank != MPI_PROC_NULL;
  request->status = empty_status(has_peer ? MPI_ANY_SOURCE : MPI_PROC_NULL);
  if (has_peer && request->mode == MODE_BUFFERED) {
    const int error = wmpi_send_buffered(request->span, request->envelope);
    if (error != MPI_SUCCESS) return error;
  } else if (has_peer) {
    (request->mode == MODE_RECEIVE ? wmpi_start_receive : wmpi_start_send)(request);
  }
  request->is_active = true;
  return MPI_SUCCESS;
}

MPI_Request wmpi_begin(enum mode mode, struct span span, struct envelope envelope) {
  MPI_Request request = wmpi_make_request(mode, span, envelope);
  wmpi_start(request);
  return request;
}

MPI_Request wmpi_make_pending(enum mode mode, struct span span, MPI_Comm comm) {
  MPI_Request request = wmpi_make_request(mode, span, (struct envelope){.comm = comm});
  request->status = empty_status(MPI_ANY_SOURCE);
  request->entry = PTL_INVALID_HANDLE;
  request->awaited = 1;
  request->is_active = true;
  return request;
}

int wmpi_make_complete(const MPI_Status* status, MPI_Request* request) {
  *request = wmpi_make_pending(MODE_OTHER, raw_span(NULL, 0), MPI_COMM_WORLD);
  report_status(&(*request)->status, *status);
  wmpi_advance(*request);
  return MPI_SUCCESS;
}

static void count_detached(MPI_Request request, int change) {
  if (request->mode == MODE_STANDARD || request->mode == MODE_SYNCHRONOUS) detached_sends += change;
  if (request->span.base == request->copy) copies += change;
}

static void detach(MPI_Request request) {
  request->is_detached = true;
  count_detached(request, 1);
}

void wmpi_advance(MPI_Request request) {
  if (--request->awaited != 0) return;
  if (request->mode == MODE_RECEIVE && request->staging != NULL)
    wmpi_unpack(request->staging, request->status.wmpi_bytes, request->span);
  if (request->on_complete != NULL) request->on_complete(request);
  if (!request->is_detached) return;
  // No call is left to return it.
  if (request->status.MPI_ERROR != MPI_SUCCESS)
    wmpi_raise_Comm(request->envelope.comm, request->status.MPI_ERROR,
                    request->mode == MODE_RECEIVE ? "an earlier receive" : "an earlier send");
  count_detached(request, -1);
  wmpi_free_request(request);
}

void wmpi_free_request(MPI_Request request) {
  if (request->awaited != 0) {
    detach(request);
    return;
  }
  if (request->staging != NULL) free(request->staging);
  wmpi_release_type(request->span.type);
  wmpi_release_comm(request->envelope.comm);
  if (request->status.MPI_ERROR == ERR_UNREACHABLE) return;  // a late event may still name it
  request->next = spare;
  spare = request;
}

void wmpi_await_detached_sends(void) {
  while (detached_sends != 0) wmpi_await_event();
}

static void wake_owner(MPI_Request request) { wmpi_wake(request->owner); }

int wmpi_finish(MPI_Request request, MPI_Status* status) {
  if (wmpi_task != NULL && request->awaited != 0) {
    request->on_complete = wake_owner;
    request->owner = wmpi_task;
    wmpi_suspend();
  }
  while (request->awaited != 0) wmpi_await_event();
  report_status(status, request->status);
  const int error = request->status.MPI_ERROR;
  wmpi_free_request(request);
  return error;
}

// Returns false if the send must not return before it is complete. Only an error handler could tell of a copy's
// failure.
static bool send_copy(struct span span, struct envelope to) {
  const size_t bytes = span_bytes(span);
  if (bytes > COPIED_BYTES || to.comm->errhandler == MPI_ERRORS_RETURN || to.rank == MPI_PROC_NULL) return false;
  while (copies >= MOST_COPIES && wmpi_task == NULL) wmpi_await_event();
  bool asks_for_credit = false;
  if (copies >= MOST_COPIES || !wmpi_take_credit(world_rank_of(to), bytes, &asks_for_credit)) return false;
  MPI_Request send = wmpi_make_request(MODE_STANDARD, raw_span(NULL, bytes), to);
  send->span.base = send->copy;
  send->awaited = 1;
  if (bytes != 0) wmpi_pack(span, send->copy);
  wmpi_put_message(send, 0, asks_for_credit);
  detach(send);
  return true;
}

int wmpi_send(enum mode mode, struct span span, struct envelope to) {
  if (mode == MODE_STANDARD && send_copy(span, to)) return MPI_SUCCESS;
  MPI_Request send = wmpi_make_request(mode, span, to);
  const int error = wmpi_start(send);
  return wmpi_finish(send, MPI_STATUS_IGNORE) ?: error;
}

int wmpi_receive(struct span span, struct envelope from, MPI_Status* status) {
  return wmpi_finish(wmpi_begin(MODE_RECEIVE, span, from), status);
}

// A copied send goes first, so that posting the receive overlaps its flight.
int wmpi_send_receive(struct span sent, struct envelope to, struct span received, struct envelope from,
                      MPI_Status* status) {
  if (send_copy(sent, to)) return wmpi_receive(received, from, status);
  MPI_Request receive = wmpi_begin(MODE_RECEIVE, received, from);
  const int error = wmpi_finish(wmpi_begin(MODE_STANDARD, sent, to), MPI_STATUS_IGNORE);
  return wmpi_finish(receive, status) ?: error;
}
