// Barrier and broadcast.
#include "collectives.h"

enum mode wmpi_pace(MPI_Comm comm, size_t bytes) {
  const size_t charge_for_header = 1 << 10, most_ahead = 256 << 10;
  comm->unsynchronized_bytes += bytes + charge_for_header;
  if (comm->unsynchronized_bytes <= most_ahead) return MODE_STANDARD;
  comm->unsynchronized_bytes = 0;
  return MODE_SYNCHRONOUS;
}

int wmpi_broadcast(struct span span, int root, MPI_Comm comm) {
  const int size = comm->group->size, node = (comm->group->rank - root + size) % size, reach = subtree_span(node, size);
  const enum mode mode = wmpi_pace(comm, span_bytes(span));
  int error = node == 0 ? MPI_SUCCESS : receive_from(comm, (node - reach + root) % size, span);
  // What was truncated still goes on, so that no rank is left waiting.
  for (int step = reach / 2; step != 0; step /= 2) {
    if (node + step < size) error = wmpi_send(mode, span, member(comm, (node + step + root) % size)) ?: error;
  }
  return error;
}

int wmpi_tree_barrier(MPI_Comm comm) {
  const struct span nothing = raw_span(NULL, 0);
  const int size = comm->group->size, rank = comm->group->rank, reach = subtree_span(rank, size);
  int error = MPI_SUCCESS;
  for (int step = 1; step < reach && rank + step < size; step *= 2)
    error = error ?: receive_from(comm, rank + step, nothing);
  if (rank != 0) error = error ?: wmpi_send(MODE_STANDARD, nothing, member(comm, rank - reach));
  return error ?: wmpi_broadcast(nothing, 0, comm);
}

// By dissemination: after each round, a rank has heard from twice as many.
int MPI_Barrier(MPI_Comm comm) {
  TRY(comm, wmpi_check_intracomm(comm));
  const struct span nothing = raw_span(NULL, 0);
  const int size = comm->group->size, rank = comm->group->rank;
  int error = MPI_SUCCESS;
  if (!wmpi_offload_barrier(comm, &error)) {
    for (int step = 1; step < size; step *= 2)
      error = error ?: exchange(comm, (rank + step) % size, nothing, (rank - step + size) % size, nothing);
  }
  TRY(comm, error);
  return MPI_SUCCESS;
}

int MPI_Bcast(void* buffer, int count, MPI_Datatype type, int root, MPI_Comm comm) {
  const struct span span = span_of(buffer, count, type);
  TRY(comm, check_root(comm, root) ?: wmpi_check_span(span));
  int error = MPI_SUCCESS;
  TRY(comm, wmpi_offload_broadcast(span, root, comm, &error) ? error : wmpi_broadcast(span, root, comm));
  return MPI_SUCCESS;
}

PROFILED(MPI_Barrier, MPI_Bcast);
