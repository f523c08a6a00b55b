// The calls that send, receive and probe. A ready send is a standard one, which is eager anyway.
#include <stdlib.h>

#include "../requests.h"
#include "../threads.h"

struct wmpi_message wmpi_MESSAGE_NO_PROC = {.number = NUMBER_MESSAGE_NO_PROC};

static int check_envelope(enum mode mode, struct envelope envelope) {
  if (envelope.tag < (mode == MODE_RECEIVE ? MPI_ANY_TAG : 0)) return MPI_ERR_TAG;
  const int least = mode == MODE_RECEIVE ? MPI_ANY_SOURCE : MPI_PROC_NULL;
  return envelope.rank >= least && envelope.rank < envelope.comm->peers->size ? MPI_SUCCESS : MPI_ERR_RANK;
}

static int check(enum mode mode, struct span span, struct envelope envelope) {
  return check_envelope(mode, envelope) ?: wmpi_check_span(span);
}

static struct envelope envelope_of(MPI_Comm comm, int rank, int tag) {
  return (struct envelope){comm, rank, tag, CHANNEL_USER};
}

static inline int transfer(enum mode mode, struct span span, struct envelope envelope, MPI_Status* status,
                           struct wmpi_form form) {
  TRY(check(mode, span, envelope));
  if (form.request == NULL)
    return mode == MODE_RECEIVE ? wmpi_receive(span, envelope, status) : wmpi_send(mode, span, envelope);
  *form.request = wmpi_make_request(mode, span, envelope);
  (*form.request)->is_persistent = form.is_persistent;
  const int error = form.is_persistent ? MPI_SUCCESS : wmpi_start(*form.request);
  if (error != MPI_SUCCESS) wmpi_Request_free(form.request);
  return error;
}

#define SEND(name, mode)                                                                                        \
  int name(const void* buffer, int count, MPI_Datatype type, int rank, int tag, MPI_Comm comm,                  \
           struct wmpi_form form) {                                                                             \
    return transfer(mode, span_of(buffer, count, type), envelope_of(comm, rank, tag), MPI_STATUS_IGNORE, form); \
  }

SEND(wmpi_Send, MODE_STANDARD)
SEND(wmpi_Ssend, MODE_SYNCHRONOUS)
SEND(wmpi_Bsend, MODE_BUFFERED)

int wmpi_Recv(void* buffer, int count, MPI_Datatype type, int rank, int tag, MPI_Comm comm, MPI_Status* status,
              struct wmpi_form form) {
  return transfer(MODE_RECEIVE, span_of(buffer, count, type), envelope_of(comm, rank, tag), status, form);
}

int wmpi_Sendrecv(const void* send, int send_count, MPI_Datatype send_type, int destination, int send_tag,
                  void* receive, int receive_count, MPI_Datatype receive_type, int source, int receive_tag,
                  MPI_Comm comm, MPI_Status* status) {
  const struct span sent = span_of(send, send_count, send_type),
                    received = span_of(receive, receive_count, receive_type);
  const struct envelope to = envelope_of(comm, destination, send_tag), from = envelope_of(comm, source, receive_tag);
  TRY(check(MODE_STANDARD, sent, to) ?: check(MODE_RECEIVE, received, from));
  return wmpi_send_receive(sent, to, received, from, status);
}

int wmpi_Sendrecv_replace(void* buffer, int count, MPI_Datatype type, int destination, int send_tag, int source,
                          int receive_tag, MPI_Comm comm, MPI_Status* status) {
  const struct span span = span_of(buffer, count, type);
  const struct envelope to = envelope_of(comm, destination, send_tag), from = envelope_of(comm, source, receive_tag);
  TRY(check(MODE_STANDARD, span, to) ?: check_envelope(MODE_RECEIVE, from));
  void* packed = wmpi_allocate_unset(span_bytes(span));
  wmpi_pack(span, packed);
  const int error = wmpi_send_receive(raw_span(packed, span_bytes(span)), to, span, from, status);
  free(packed);
  return error;
}

// It waits unless it has `found`, and takes the message if it has `taken`.
static int probe(struct envelope from, int* found, MPI_Message* taken, MPI_Status* status) {
  TRY(check_envelope(MODE_RECEIVE, from));
  struct wmpi_message match = {.comm = from.comm};
  if (from.rank == MPI_PROC_NULL) report_status(status, empty_status(MPI_PROC_NULL));
  for (; from.rank != MPI_PROC_NULL; wmpi_await_event()) {
    wmpi_poll();
    match.message = wmpi_probe(from, taken != NULL, status);
    if (match.message != NULL) break;
    if (found == NULL) continue;
    *found = false;
    wmpi_pause();
    return MPI_SUCCESS;
  }
  if (found != NULL) *found = true;
  if (taken == NULL) return MPI_SUCCESS;
  *taken = match.message != NULL ? wmpi_duplicate(&match, sizeof match) : MPI_MESSAGE_NO_PROC;
  if (match.message != NULL) (void)RETAIN(match.comm);
  return MPI_SUCCESS;
}

int wmpi_Probe(int rank, int tag, MPI_Comm comm, MPI_Status* status) {
  return probe(envelope_of(comm, rank, tag), NULL, NULL, status);
}

int wmpi_Iprobe(int rank, int tag, MPI_Comm comm, int* found, MPI_Status* status) {
  return probe(envelope_of(comm, rank, tag), found, NULL, status);
}

int wmpi_Mprobe(int rank, int tag, MPI_Comm comm, MPI_Message* message, MPI_Status* status) {
  return probe(envelope_of(comm, rank, tag), NULL, message, status);
}

int wmpi_Improbe(int rank, int tag, MPI_Comm comm, int* found, MPI_Message* message, MPI_Status* status) {
  *message = MPI_MESSAGE_NULL;
  return probe(envelope_of(comm, rank, tag), found, message, status);
}

int wmpi_Mrecv(void* buffer, int count, MPI_Datatype type, MPI_Message* message, MPI_Status* status,
               struct wmpi_form form) {
  const struct span span = span_of(buffer, count, type);
  TRY(wmpi_check_span(span));
  MPI_Message match = *message;
  *message = MPI_MESSAGE_NULL;
  if (match == MPI_MESSAGE_NO_PROC)
    return transfer(MODE_RECEIVE, span, envelope_of(MPI_COMM_WORLD, MPI_PROC_NULL, 0), status, form);
  MPI_Request receive = wmpi_begin_matched(match->message, span, match->comm);
  wmpi_release_comm(match->comm);
  free(match);
  if (form.request == NULL) return wmpi_Wait(&receive, status);
  *form.request = receive;
  return MPI_SUCCESS;
}
