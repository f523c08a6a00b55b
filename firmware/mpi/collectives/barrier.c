// Barrier and broadcast.
#include <stdlib.h>

#include "../collectives.h"

#define SEGMENTS_AHEAD 4

enum mode wmpi_pace(MPI_Comm comm, size_t bytes) {
  const size_t charge_for_header = 1 << 10, most_ahead = 256 << 10;
  comm->unsynchronized_bytes += bytes + charge_for_header;
  if (comm->unsynchronized_bytes <= most_ahead) return MODE_STANDARD;
  comm->unsynchronized_bytes = 0;
  return MODE_SYNCHRONOUS;
}

static int broadcast_binomial(struct span span, int root, MPI_Comm comm) {
  const int size = comm->group->size, node = (comm->group->rank - root + size) % size, reach = subtree_span(node, size);
  const enum mode mode = wmpi_pace(comm, span_bytes(span));
  int error = node == 0 ? MPI_SUCCESS : receive_from(comm, (node - reach + root) % size, span);
  // What was truncated still goes on, so that no rank is left waiting.
  for (int step = reach / 2; step != 0; step /= 2) {
    if (node + step < size) error = wmpi_send(mode, span, member(comm, (node + step + root) % size)) ?: error;
  }
  return error;
}

// Down a tree with one or two children to a parent, a segment at a time.
static int broadcast_pipelined(struct span span, int root, int fan_out, MPI_Comm comm) {
  const int size = comm->group->size, node = (comm->group->rank - root + size) % size;
  const size_t bytes = span_bytes(span);
  char* staging = is_contiguous(span) ? NULL : wmpi_allocate_unset(bytes);
  if (staging != NULL && node == 0) wmpi_pack(span, staging);
  const int count = wmpi_count_segments(bytes, fan_out == 1 ? size - 1 : 31 - __builtin_clz(size));
  const struct layout segments = {.each = raw_span(staging ?: span_start(span), bytes), .divisor = count};
  const enum mode last_mode = wmpi_pace(comm, bytes);
  struct batch receives = {0}, sends = {0};
  // Posting a receive first waits for an earlier one, whose segment can then go on.
  for (int next = 0, ready = -SEGMENTS_AHEAD; ready < count; next++, ready++) {
    if (node != 0) {
      struct envelope parent = member(comm, ((node - 1) / fan_out + root) % size);
      if (next >= count) parent.rank = MPI_PROC_NULL;
      wmpi_add_to_batch(&receives, SEGMENTS_AHEAD, MODE_RECEIVE, wmpi_part(&segments, next % count), parent);
    }
    for (int child = node * fan_out + 1; ready >= 0 && child <= (node + 1) * fan_out && child < size; child++) {
      wmpi_add_to_batch(&sends, fan_out * SEGMENTS_AHEAD, ready == count - 1 ? last_mode : MODE_STANDARD,
                        wmpi_part(&segments, ready), member(comm, (child + root) % size));
    }
  }
  const int error = wmpi_finish_batch(&receives);
  if (staging != NULL && node != 0) wmpi_unpack(staging, bytes, span);
  const int send_error = wmpi_finish_batch(&sends);
  free(staging);
  return error ?: send_error;
}

int wmpi_broadcast(struct span span, int root, MPI_Comm comm) {
  const enum algorithm algorithm = wmpi_choose(FOR_BCAST, span_bytes(span), comm->group->size);
  if (algorithm == BINOMIAL || comm->group->size <= 2) return broadcast_binomial(span, root, comm);
  return broadcast_pipelined(span, root, algorithm == CHAIN ? 1 : 2, comm);
}

// Ends at rank 0 once all have begun it.
static int converge(MPI_Comm comm) {
  const int size = comm->group->size, rank = comm->group->rank, reach = subtree_span(rank, size);
  for (int step = 1; step < reach && rank + step < size; step *= 2)
    TRY(receive_from(comm, rank + step, raw_span(NULL, 0)));
  return rank == 0 ? MPI_SUCCESS : wmpi_send(MODE_STANDARD, raw_span(NULL, 0), member(comm, rank - reach));
}

int wmpi_tree_barrier(MPI_Comm comm) { return converge(comm) ?: broadcast_binomial(raw_span(NULL, 0), 0, comm); }

// By dissemination: after each round, a rank has heard from twice as many.
int wmpi_barrier(MPI_Comm comm) {
  const struct span nothing = raw_span(NULL, 0);
  const int size = comm->group->size, rank = comm->group->rank;
  for (int step = 1; step < size; step *= 2)
    TRY(exchange(comm, (rank + step) % size, nothing, (rank - step + size) % size, nothing));
  return MPI_SUCCESS;
}

int wmpi_swap_by_leaders(struct span ours, struct span theirs, int leader, struct envelope other, MPI_Comm comm) {
  const int error =
      comm->group->rank == leader ? wmpi_send_receive(ours, other, theirs, other, MPI_STATUS_IGNORE) : MPI_SUCCESS;
  return wmpi_broadcast(theirs, leader, comm) ?: error;
}

int wmpi_Barrier(MPI_Comm comm) {
  int error = MPI_SUCCESS;
  if (may_offload(comm) && wmpi_offload_barrier(comm, &error)) return error;
  if (comm->is_inter) return converge(comm) ?: swap_with_remote(raw_span(NULL, 0), raw_span(NULL, 0), comm);
  return wmpi_barrier(comm);
}

int wmpi_Bcast(void* buffer, int count, MPI_Datatype type, int root, MPI_Comm comm) {
  const struct span span = span_of(buffer, count, type);
  TRY(check_root(comm, root));
  if (root == MPI_PROC_NULL) return MPI_SUCCESS;
  TRY(use_span(span));
  int error = MPI_SUCCESS;
  if (may_offload(comm) && wmpi_offload_broadcast(span, root, comm, &error)) return error;
  if (!comm->is_inter) return wmpi_broadcast(span, root, comm);
  if (root == MPI_ROOT) return wmpi_send(wmpi_pace(comm, span_bytes(span)), span, peer(comm, 0));
  if (comm->group->rank == 0) error = wmpi_receive(span, peer(comm, root), MPI_STATUS_IGNORE);
  return wmpi_broadcast(span, 0, comm) ?: error;
}
