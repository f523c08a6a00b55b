// Reductions in which every message carries the whole vector.
#include <stdlib.h>

#include "reducing.h"

struct scratch wmpi_scratch_like(struct span span) {
  const MPI_Aint last = span.count == 0 ? 0 : (span.count - 1) * wmpi_extent(span.type);
  // An operation may assign whole structs, with their padding.
  const MPI_Aint low = weir_min(span.type->true_lb, span.type->lb) & -16L,
                 high = -weir_min(-span.type->true_ub, -span.type->ub);
  char* memory = wmpi_allocate_unset(high - low + labs(last));
  return (struct scratch){span_of(memory - low - (last < 0 ? last : 0), span.count, span.type), memory};
}

void wmpi_fold(MPI_Op op, struct span ours, struct span theirs, bool theirs_is_later) {
  if (theirs_is_later) {
    wmpi_combine(op, ours.base, theirs);
    wmpi_copy(theirs, ours);
  } else {
    wmpi_combine(op, theirs.base, ours);
  }
}

int wmpi_reduce_binomial(struct span input, struct span result, MPI_Op op, int root, MPI_Comm comm) {
  const int size = comm->group->size, rank = comm->group->rank, top = op->commutes ? root : 0;
  const int node = (rank - top + size) % size, reach = subtree_span(node, size);
  const enum mode mode = wmpi_pace(comm, span_bytes(input));
  struct scratch scratch[2] = {{.memory = NULL}, {.memory = NULL}};
  struct span partial = input;
  int error = MPI_SUCCESS;
  for (int step = 1, turn = 0; step < reach && node + step < size; step *= 2, turn ^= 1) {
    if (scratch[turn].memory == NULL) scratch[turn] = wmpi_scratch_like(input);
    error = receive_from(comm, (node + step + top) % size, scratch[turn].span) ?: error;
    wmpi_combine(op, partial.base, scratch[turn].span);
    partial = scratch[turn].span;
  }
  if (node != 0 || rank != root) {
    error = wmpi_send(mode, partial, member(comm, node != 0 ? (node - reach + top) % size : root)) ?: error;
    if (rank == root) error = receive_from(comm, top, result) ?: error;
  } else if (partial.base != result.base) {
    wmpi_copy(partial, result);
  }
  free(scratch[0].memory);
  free(scratch[1].memory);
  return error;
}

// Both ranks of a pair combine in the same order, so all get the same bits.
int wmpi_allreduce_doubling(struct span input, struct span result, MPI_Op op, MPI_Comm comm) {
  const struct players players = players_of(comm, EVERY_RANK);
  if (players.ours < 0)
    return wmpi_send(MODE_STANDARD, input, member(comm, players.partner))
               ?: receive_from(comm, players.partner, result);
  if (input.base != result.base) wmpi_copy(input, result);
  const struct scratch theirs = wmpi_scratch_like(result);
  int error = MPI_SUCCESS;
  if (players.partner >= 0) {
    error = receive_from(comm, players.partner, theirs.span);
    wmpi_fold(op, result, theirs.span, false);
  }
  for (int step = 1; step < players.count; step *= 2) {
    const int other = rank_of_player(&players, players.ours ^ step);
    error = exchange(comm, other, result, other, theirs.span) ?: error;
    wmpi_fold(op, result, theirs.span, other > comm->group->rank);
  }
  if (players.partner >= 0) error = wmpi_send(MODE_STANDARD, result, member(comm, players.partner)) ?: error;
  free(theirs.memory);
  return error;
}
