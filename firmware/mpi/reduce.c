// Reductions and scans. All combine in the order of the ranks, unless the operation commutes.
#include <limits.h>
#include <stdlib.h>

#include "collectives.h"

// A buffer with the layout of another, since operations work on typed data.
struct scratch {
  struct span span;
  void* memory;
};

static struct scratch scratch_like(struct span span) {
  const MPI_Aint last = span.count == 0 ? 0 : (span.count - 1) * wmpi_extent(span.type);
  // An operation may assign whole structs, with their padding.
  const MPI_Aint low = weir_min(span.type->true_lb, span.type->lb) & -16L,
                 high = -weir_min(-span.type->true_ub, -span.type->ub);
  char* memory = wmpi_allocate(high - low + labs(last));
  return (struct scratch){span_of(memory - low - (last < 0 ? last : 0), span.count, span.type), memory};
}

// ours = ours op theirs, or the reverse. `theirs` is spoilt.
static void fold(MPI_Op op, struct span ours, struct span theirs, bool theirs_is_later) {
  if (theirs_is_later) {
    wmpi_combine(op, ours.base, theirs);
    wmpi_copy(theirs, ours);
  } else {
    wmpi_combine(op, theirs.base, ours);
  }
}

// Up a binomial tree. `result` matters only at the root.
static int reduce(struct span input, struct span result, MPI_Op op, int root, MPI_Comm comm) {
  const int size = comm->group->size, rank = comm->group->rank, top = op->commutes ? root : 0;
  const int node = (rank - top + size) % size, reach = subtree_span(node, size);
  const enum mode mode = wmpi_pace(comm, span_bytes(input));
  struct scratch scratch[2] = {{.memory = NULL}, {.memory = NULL}};
  struct span partial = input;
  int error = MPI_SUCCESS;
  for (int step = 1, turn = 0; step < reach && node + step < size; step *= 2, turn ^= 1) {
    if (scratch[turn].memory == NULL) scratch[turn] = scratch_like(input);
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

// Recursive doubling among a power of two. Each rank beyond that hands its values to a neighbour. Both ranks of a pair
// combine in the same order, so all get the same bits.
int wmpi_allreduce(struct span span, MPI_Op op, MPI_Comm comm) {
  int error = MPI_SUCCESS;
  const int size = comm->group->size, rank = comm->group->rank, players = 1 << (31 - __builtin_clz(size));
  const int extra = size - players;
  const bool is_paired = rank < 2 * extra;
  if (is_paired && rank % 2 == 0)
    return wmpi_send(MODE_STANDARD, span, member(comm, rank + 1)) ?: receive_from(comm, rank + 1, span);
  const struct scratch theirs = scratch_like(span);
  if (is_paired) {
    error = receive_from(comm, rank - 1, theirs.span);
    fold(op, span, theirs.span, false);
  }
  const int player = is_paired ? rank / 2 : rank - extra;
  for (int step = 1; step < players; step *= 2) {
    const int other = player ^ step, peer = other < extra ? 2 * other + 1 : other + extra;
    error = exchange(comm, peer, span, peer, theirs.span) ?: error;
    fold(op, span, theirs.span, peer > rank);
  }
  if (is_paired) error = wmpi_send(MODE_STANDARD, span, member(comm, rank - 1)) ?: error;
  free(theirs.memory);
  return error;
}

// Recursive doubling. `block` covers the aligned block of ranks around ours, and `result` those of it before ours.
static int scan(struct span input, struct span result, bool includes_ours, MPI_Op op, MPI_Comm comm) {
  const int rank = comm->group->rank;
  const struct scratch block = scratch_like(input), theirs = scratch_like(input);
  wmpi_copy(input, block.span);
  if (includes_ours) wmpi_copy(block.span, result);
  bool has_result = includes_ours;
  int error = MPI_SUCCESS;
  for (int step = 1; step < comm->group->size; step *= 2) {
    const int peer = rank ^ step;
    if (peer >= comm->group->size) continue;
    error = exchange(comm, peer, block.span, peer, theirs.span) ?: error;
    if (peer < rank) {
      if (has_result) wmpi_combine(op, theirs.span.base, result);
      if (!has_result) wmpi_copy(theirs.span, result);
      has_result = true;
    }
    fold(op, block.span, theirs.span, peer > rank);
  }
  free(block.memory);
  free(theirs.memory);
  return error;
}

static struct span input_of(const void* send, struct span result) {
  return span_of(send == MPI_IN_PLACE ? result.base : send, result.count, result.type);
}

static int check(const void* send, struct span result, bool has_result, MPI_Op op) {
  const int error = wmpi_check_span(has_result ? input_of(send, result) : span_of(send, result.count, result.type))
                        ?: wmpi_check_op(op, result.type);
  if (error != MPI_SUCCESS || !has_result) return error;
  return send == result.base && send != MPI_BOTTOM && result.count != 0 ? MPI_ERR_BUFFER : wmpi_check_span(result);
}

int MPI_Reduce(const void* send, void* receive, int count, MPI_Datatype type, MPI_Op op, int root, MPI_Comm comm) {
  const struct span result = span_of(receive, count, type);
  TRY(comm, check_root(comm, root) ?: check(send, result, comm->group->rank == root, op));
  const struct span ours = input_of(send, result);
  int error = MPI_SUCCESS;
  TRY(comm, wmpi_offload_reduce(ours, result, op, root, comm, &error) ? error : reduce(ours, result, op, root, comm));
  return MPI_SUCCESS;
}

int MPI_Allreduce(const void* send, void* receive, int count, MPI_Datatype type, MPI_Op op, MPI_Comm comm) {
  const struct span result = span_of(receive, count, type);
  TRY(comm, wmpi_check_intracomm(comm) ?: check(send, result, true, op));
  if (send != MPI_IN_PLACE) wmpi_copy(input_of(send, result), result);
  int error = MPI_SUCCESS;
  TRY(comm, wmpi_offload_allreduce(result, op, comm, &error) ? error : wmpi_allreduce(result, op, comm));
  return MPI_SUCCESS;
}

int MPI_Scan(const void* send, void* receive, int count, MPI_Datatype type, MPI_Op op, MPI_Comm comm) {
  const struct span result = span_of(receive, count, type);
  TRY(comm, wmpi_check_intracomm(comm) ?: check(send, result, true, op) ?: scan(input_of(send, result), result, true, op, comm));
  return MPI_SUCCESS;
}

int MPI_Exscan(const void* send, void* receive, int count, MPI_Datatype type, MPI_Op op, MPI_Comm comm) {
  const struct span result = span_of(receive, count, type);
  TRY(comm, wmpi_check_intracomm(comm) ?: check(send, result, comm->group->rank != 0 || send == MPI_IN_PLACE, op) ?: scan(input_of(send, result), result, false, op, comm));
  return MPI_SUCCESS;
}

// `counts` is null if all equal that of `ours`.
static int reduce_scatter(const void* send, struct span ours, const int counts[], MPI_Op op, MPI_Comm comm) {
  int* displacements = wmpi_allocate(comm->group->size * sizeof(int));
  MPI_Aint total = 0;
  for (int rank = 0; rank < comm->group->size && total >= 0; rank++) {
    const MPI_Aint count = counts ? counts[rank] : ours.count;
    displacements[rank] = (int)total;
    total = count < 0 || total + count > INT_MAX ? -1 : total + count;
  }
  const struct span input = input_of(send, span_of(ours.base, total, ours.type));
  int error = wmpi_check_span(input) ?: check(send, ours, true, op);
  if (error == MPI_SUCCESS) {
    const struct scratch all = scratch_like(comm->group->rank == 0 ? input : span_of(NULL, 0, ours.type));
    const struct layout parts = {span_of(all.span.base, ours.count, ours.type), counts, displacements};
    error = reduce(input, all.span, op, 0, comm);
    error = wmpi_scatterv(parts, ours, 0, comm) ?: error;
    free(all.memory);
  }
  free(displacements);
  return error;
}

int MPI_Reduce_scatter(const void* send, void* receive, const int counts[], MPI_Datatype type, MPI_Op op,
                       MPI_Comm comm) {
  TRY(comm, wmpi_check_intracomm(comm)
                ?: counts == NULL
                   ? MPI_ERR_COUNT
                   : reduce_scatter(send, span_of(receive, counts[comm->group->rank], type), counts, op, comm));
  return MPI_SUCCESS;
}

int MPI_Reduce_scatter_block(const void* send, void* receive, int count, MPI_Datatype type, MPI_Op op, MPI_Comm comm) {
  TRY(comm, wmpi_check_intracomm(comm) ?: reduce_scatter(send, span_of(receive, count, type), NULL, op, comm));
  return MPI_SUCCESS;
}

PROFILED(MPI_Reduce, MPI_Allreduce, MPI_Scan, MPI_Exscan, MPI_Reduce_scatter, MPI_Reduce_scatter_block);
