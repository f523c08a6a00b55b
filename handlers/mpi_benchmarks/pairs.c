// Between the first rank and the last.
#include "benchmarks.h"

#define WINDOW 64

enum tag { DATA, GO, NEVER_SENT };

static int peer_of(const struct trial* trial) {
  return trial->rank == 0 ? trial->ranks - 1 : trial->rank == trial->ranks - 1 ? 0 : MPI_PROC_NULL;
}

static void send(const struct trial* trial) {
  MPI_Send(trial->sent, trial->bytes, MPI_BYTE, peer_of(trial), DATA, WORLD);
}

static void post(const struct trial* trial, MPI_Request* request) {
  MPI_Irecv(trial->received, trial->bytes, MPI_BYTE, peer_of(trial), DATA, WORLD, request);
}

static void report(const struct trial* trial, const char* metric, double value) {
  if (trial->rank == 0) weir_metric_real(metric, value);
}

// A rank posts its receive just after it has sent, which is long before the answer can come.
static void bounce(const struct trial* trial) {
  if (trial->rank == 0) send(trial);
  MPI_Recv(trial->received, trial->bytes, MPI_BYTE, peer_of(trial), DATA, WORLD, MPI_STATUS_IGNORE);
  if (trial->rank != 0) send(trial);
}

void ping_pong(const struct trial* trial) {
  MPI_Request* queued = allocate(trial->queued * sizeof(MPI_Request));
  for (int i = 0; i < trial->queued; i++) MPI_Irecv(NULL, 0, MPI_BYTE, peer_of(trial), NEVER_SENT, WORLD, &queued[i]);
  const double latency = time_steps(trial, bounce) / 2;
  report(trial, "latency_ns", latency);
  report(trial, "throughput_bytes_per_s", trial->bytes * 1e9 / latency);
  for (int i = 0; i < trial->queued; i++) MPI_Cancel(&queued[i]);
  MPI_Waitall(trial->queued, queued, MPI_STATUSES_IGNORE);
  free(queued);
}

// A window of messages into receives that are posted at the same time, and one short answer.
static void stream_window(const struct trial* trial, bool sends, bool receives) {
  MPI_Request requests[2 * WINDOW];
  int count = 0;
  for (int i = 0; receives && i < WINDOW; i++) post(trial, &requests[count++]);
  for (int i = 0; sends && i < WINDOW; i++)
    MPI_Isend(trial->sent, trial->bytes, MPI_BYTE, peer_of(trial), DATA, WORLD, &requests[count++]);
  MPI_Waitall(count, requests, MPI_STATUSES_IGNORE);
  if (!sends) MPI_Send(NULL, 0, MPI_BYTE, peer_of(trial), GO, WORLD);
  if (!receives) MPI_Recv(NULL, 0, MPI_BYTE, peer_of(trial), GO, WORLD, MPI_STATUS_IGNORE);
}

static void one_way(const struct trial* trial) { stream_window(trial, trial->rank == 0, trial->rank != 0); }

static void both_ways(const struct trial* trial) { stream_window(trial, true, true); }

static void report_rate(const struct trial* trial, int messages, double ns) {
  report(trial, "messages_per_s", messages * 1e9 / ns);
  report(trial, "throughput_bytes_per_s", messages * 1e9 / ns * trial->bytes);
}

void stream(const struct trial* trial) { report_rate(trial, WINDOW, time_steps(trial, one_way)); }

void stream_both_ways(const struct trial* trial) { report_rate(trial, 2 * WINDOW, time_steps(trial, both_ways)); }

// The receive is posted only when the message has begun to arrive.
static void bounce_late(const struct trial* trial) {
  if (trial->rank == 0) send(trial);
  MPI_Probe(peer_of(trial), DATA, WORLD, MPI_STATUS_IGNORE);
  MPI_Recv(trial->received, trial->bytes, MPI_BYTE, peer_of(trial), DATA, WORLD, MPI_STATUS_IGNORE);
  if (trial->rank != 0) send(trial);
}

void receive_late(const struct trial* trial) { report(trial, "latency_ns", time_steps(trial, bounce_late) / 2); }
