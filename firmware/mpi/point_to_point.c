// The calls that send, receive and probe. A ready send is a standard one, which is eager anyway.
#include <stdlib.h>

#include <weir/process.h>

#include "requests.h"

static int check_envelope(enum mode mode, struct envelope envelope) {
  const int error = wmpi_check_comm(envelope.comm);
  if (error != MPI_SUCCESS) return error;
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

static int make(enum mode mode, struct span span, struct envelope envelope, bool is_persistent, MPI_Request* request) {
  int error = check(mode, span, envelope);
  if (error != MPI_SUCCESS) return error;
  *request = wmpi_make_request(mode, span, envelope);
  (*request)->is_persistent = is_persistent;
  if (!is_persistent && (error = wmpi_start(*request)) != MPI_SUCCESS) PMPI_Request_free(request);
  return error;
}

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are names and types.
#define BLOCKING(name, mode)                                                                     \
  int name(const void* buffer, int count, MPI_Datatype type, int rank, int tag, MPI_Comm comm) { \
    const struct span span = span_of(buffer, count, type);                                       \
    const struct envelope to = envelope_of(comm, rank, tag);                                     \
    TRY(comm, check(mode, span, to) ?: wmpi_send(mode, span, to));                               \
    return MPI_SUCCESS;                                                                          \
  }

#define WITH_REQUEST(name, mode, Buffer, is_persistent)                                                            \
  int name(Buffer* buffer, int count, MPI_Datatype type, int rank, int tag, MPI_Comm comm, MPI_Request* request) { \
    TRY(comm, make(mode, span_of(buffer, count, type), envelope_of(comm, rank, tag), is_persistent, request));     \
    return MPI_SUCCESS;                                                                                            \
  }
// NOLINTEND(bugprone-macro-parentheses)

BLOCKING(MPI_Send, MODE_STANDARD)
BLOCKING(MPI_Rsend, MODE_STANDARD)
BLOCKING(MPI_Ssend, MODE_SYNCHRONOUS)
BLOCKING(MPI_Bsend, MODE_BUFFERED)
WITH_REQUEST(MPI_Isend, MODE_STANDARD, const void, false)
WITH_REQUEST(MPI_Irsend, MODE_STANDARD, const void, false)
WITH_REQUEST(MPI_Issend, MODE_SYNCHRONOUS, const void, false)
WITH_REQUEST(MPI_Ibsend, MODE_BUFFERED, const void, false)
WITH_REQUEST(MPI_Irecv, MODE_RECEIVE, void, false)
WITH_REQUEST(MPI_Send_init, MODE_STANDARD, const void, true)
WITH_REQUEST(MPI_Rsend_init, MODE_STANDARD, const void, true)
WITH_REQUEST(MPI_Ssend_init, MODE_SYNCHRONOUS, const void, true)
WITH_REQUEST(MPI_Bsend_init, MODE_BUFFERED, const void, true)
WITH_REQUEST(MPI_Recv_init, MODE_RECEIVE, void, true)

int MPI_Recv(void* buffer, int count, MPI_Datatype type, int rank, int tag, MPI_Comm comm, MPI_Status* status) {
  const struct span span = span_of(buffer, count, type);
  const struct envelope from = envelope_of(comm, rank, tag);
  TRY(comm, check(MODE_RECEIVE, span, from) ?: wmpi_receive(span, from, status));
  return MPI_SUCCESS;
}

int MPI_Sendrecv(const void* send, int send_count, MPI_Datatype send_type, int destination, int send_tag, void* receive,
                 int receive_count, MPI_Datatype receive_type, int source, int receive_tag, MPI_Comm comm,
                 MPI_Status* status) {
  const struct span sent = span_of(send, send_count, send_type),
                    received = span_of(receive, receive_count, receive_type);
  const struct envelope to = envelope_of(comm, destination, send_tag), from = envelope_of(comm, source, receive_tag);
  TRY(comm, check(MODE_STANDARD, sent, to) ?: check(MODE_RECEIVE, received, from) ?: wmpi_send_receive(sent, to, received, from, status));
  return MPI_SUCCESS;
}

int MPI_Sendrecv_replace(void* buffer, int count, MPI_Datatype type, int destination, int send_tag, int source,
                         int receive_tag, MPI_Comm comm, MPI_Status* status) {
  const struct span span = span_of(buffer, count, type);
  const struct envelope to = envelope_of(comm, destination, send_tag), from = envelope_of(comm, source, receive_tag);
  TRY(comm, check(MODE_STANDARD, span, to) ?: check_envelope(MODE_RECEIVE, from));
  void* packed = wmpi_allocate(span_bytes(span));
  wmpi_pack(span, packed);
  const int error = wmpi_send_receive(raw_span(packed, span_bytes(span)), to, span, from, status);
  free(packed);
  TRY(comm, error);
  return MPI_SUCCESS;
}

static bool probe(struct envelope from, MPI_Status* status) {
  if (from.rank == MPI_PROC_NULL) report_status(status, empty_status(MPI_PROC_NULL));
  return from.rank == MPI_PROC_NULL || wmpi_probe(from, status);
}

int MPI_Iprobe(int rank, int tag, MPI_Comm comm, int* found, MPI_Status* status) {
  const struct envelope from = envelope_of(comm, rank, tag);
  TRY(comm, check_envelope(MODE_RECEIVE, from));
  wmpi_poll();
  *found = probe(from, status);
  if (!*found) weir_yield();
  return MPI_SUCCESS;
}

int MPI_Probe(int rank, int tag, MPI_Comm comm, MPI_Status* status) {
  const struct envelope from = envelope_of(comm, rank, tag);
  TRY(comm, check_envelope(MODE_RECEIVE, from));
  while (!probe(from, status)) {
    wmpi_await_event();
    wmpi_poll();
  }
  return MPI_SUCCESS;
}

PROFILED(MPI_Send, MPI_Rsend, MPI_Ssend, MPI_Bsend, MPI_Isend, MPI_Irsend, MPI_Issend, MPI_Ibsend, MPI_Irecv,
         MPI_Send_init, MPI_Rsend_init, MPI_Ssend_init, MPI_Bsend_init, MPI_Recv_init, MPI_Recv, MPI_Sendrecv,
         MPI_Sendrecv_replace, MPI_Iprobe, MPI_Probe);
