// The calls that reduce and scan.
#include <limits.h>
#include <stdlib.h>

#include "reducing.h"

// Only the algorithms for short vectors keep the order of the ranks.
static enum algorithm choose(enum choice choice, struct span input, MPI_Op op, MPI_Comm comm) {
  return op->commutes && comm->group->size > 1 ? wmpi_choose(choice, span_bytes(input), comm->group->size) : AUTO;
}

static int reduce(struct span input, struct span result, MPI_Op op, int root, MPI_Comm comm) {
  const enum algorithm algorithm = choose(FOR_REDUCE, input, op, comm);
  if (algorithm == HALVING) return wmpi_reduce_halving(input, result, op, root, comm);
  if (algorithm != RING) return wmpi_reduce_binomial(input, result, op, root, comm);
  const struct layout parts = {.each = input, .divisor = comm->group->size};
  const struct scratch ours = wmpi_scratch_like(wmpi_part(&parts, comm->group->rank));
  int error = wmpi_reduce_scatter_ring(&parts, ours.span, op, comm);
  error =
      wmpi_gather_directly(ours.span, &(struct layout){.each = result, .divisor = parts.divisor}, root, comm) ?: error;
  free(ours.memory);
  return error;
}

static int allreduce(struct span input, struct span result, MPI_Op op, MPI_Comm comm) {
  const enum algorithm algorithm = choose(FOR_ALLREDUCE, input, op, comm);
  if (algorithm == HALVING) return wmpi_reduce_halving(input, result, op, EVERY_RANK, comm);
  if (algorithm != RING) return wmpi_allreduce_doubling(input, result, op, comm);
  const struct layout all = {.each = result, .divisor = comm->group->size};
  const int error = wmpi_reduce_scatter_ring(&(struct layout){.each = input, .divisor = all.divisor},
                                             wmpi_part(&all, comm->group->rank), op, comm);
  return wmpi_ring_allgather(&all, comm) ?: error;
}

int wmpi_allreduce(struct span span, MPI_Op op, MPI_Comm comm) { return allreduce(span, span, op, comm); }

// Reduces within the local group, and gives its first rank the result in scratch memory.
static int reduce_to_first(struct span input, MPI_Op op, struct scratch* result, MPI_Comm comm) {
  *result = wmpi_scratch_like(span_of(NULL, comm->group->rank == 0 ? input.count : 0, input.type));
  result->span.count = input.count;
  return reduce(input, result->span, op, 0, comm);
}

static struct span input_of(const void* send, struct span result, MPI_Comm comm) {
  return span_of(send == MPI_IN_PLACE && !comm->is_inter ? result.base : send, result.count, result.type);
}

static int use_input(struct span input, MPI_Op op) {
  TRY(use_span(input) ?: wmpi_check_op(op, input.type));
  if (wmpi_task != NULL) wmpi_keep_for_task(MPI_DATATYPE_NULL, op);
  return MPI_SUCCESS;
}

static int check_result(const void* send, struct span result) {
  return send == result.base && send != MPI_BOTTOM && result.count != 0 ? MPI_ERR_BUFFER : wmpi_check_span(result);
}

int wmpi_Reduce(const void* send, void* receive, int count, MPI_Datatype type, MPI_Op op, int root, MPI_Comm comm) {
  const struct span result = span_of(receive, count, type);
  TRY(check_root(comm, root));
  if (root == MPI_PROC_NULL) return MPI_SUCCESS;
  if (root == MPI_ROOT) return use_span(result) ?: wmpi_receive(result, peer(comm, 0), MPI_STATUS_IGNORE);
  const struct span input = has_root_role(comm, root) ? input_of(send, result, comm) : span_of(send, count, type);
  TRY(use_input(input, op) ?: has_root_role(comm, root) ? check_result(send, result) : MPI_SUCCESS);
  int error = MPI_SUCCESS;
  if (may_offload(comm) && wmpi_offload_reduce(input, result, op, root, comm, &error)) return error;
  if (!comm->is_inter) return reduce(input, result, op, root, comm);
  struct scratch sum;
  error = reduce_to_first(input, op, &sum, comm);
  if (comm->group->rank == 0)
    error = wmpi_send(wmpi_pace(comm, span_bytes(input)), sum.span, peer(comm, root)) ?: error;
  free(sum.memory);
  return error;
}

int wmpi_Allreduce(const void* send, void* receive, int count, MPI_Datatype type, MPI_Op op, MPI_Comm comm) {
  const struct span result = span_of(receive, count, type), input = input_of(send, result, comm);
  TRY(use_input(input, op) ?: check_result(send, result));
  int error = MPI_SUCCESS;
  if (may_offload(comm) && wmpi_offload_allreduce(input, result, op, comm, &error)) return error;
  if (!comm->is_inter) return allreduce(input, result, op, comm);
  struct scratch sum;
  error = reduce_to_first(input, op, &sum, comm);
  error = swap_with_remote(sum.span, result, comm) ?: error;
  free(sum.memory);
  return error;
}

// All of it goes through the first rank, which in an inter-communicator swaps it with the other group's.
static int reduce_then_scatter(struct layout parts, struct span result, MPI_Op op, MPI_Comm comm) {
  struct scratch sum;
  int error = reduce_to_first(wmpi_parts(&parts, 0, comm->group->size), op, &sum, comm);
  if (comm->is_inter && comm->group->rank == 0) {
    const struct scratch ours = sum;
    sum = wmpi_scratch_like(ours.span);
    error = wmpi_send_receive(ours.span, peer(comm, 0), sum.span, peer(comm, 0), MPI_STATUS_IGNORE) ?: error;
    free(ours.memory);
  }
  parts.each.base = sum.span.base;
  error = wmpi_scatter_directly(&parts, result, 0, comm) ?: error;
  free(sum.memory);
  return error;
}

static int reduce_scatter(const void* send, void* receive, struct layout parts, MPI_Aint total, MPI_Op op,
                          MPI_Comm comm) {
  const struct span input = input_of(send, span_of(receive, total, parts.each.type), comm);
  TRY(use_input(input, op));
  parts.each.base = input.base;
  const struct span result = span_of(receive, wmpi_part(&parts, comm->group->rank).count, input.type);
  TRY(check_result(send, result));
  const enum algorithm algorithm = comm->is_inter ? BINOMIAL : choose(FOR_REDUCE_SCATTER, input, op, comm);
  if (algorithm == HALVING) return wmpi_reduce_scatter_halving(&parts, result, op, comm);
  return algorithm == RING ? wmpi_reduce_scatter_ring(&parts, result, op, comm)
                           : reduce_then_scatter(parts, result, op, comm);
}

int wmpi_Reduce_scatter(const void* send, void* receive, const int counts[], MPI_Datatype type, MPI_Op op,
                        MPI_Comm comm) {
  REQUIRE(counts != NULL, MPI_ERR_COUNT);
  int* displacements = wmpi_allocate_unset(comm->group->size * sizeof(int));
  MPI_Aint total = 0;
  for (int rank = 0; rank < comm->group->size && total >= 0; rank++) {
    displacements[rank] = (int)total;
    total = counts[rank] < 0 || total + counts[rank] > INT_MAX ? -1 : total + counts[rank];
  }
  const int error = reduce_scatter(send, receive, listed_parts(NULL, counts, displacements, type), total, op, comm);
  free(displacements);
  return error;
}

int wmpi_Reduce_scatter_block(const void* send, void* receive, int count, MPI_Datatype type, MPI_Op op, MPI_Comm comm) {
  return reduce_scatter(send, receive, equal_parts(NULL, count, type), (MPI_Aint)count * comm->group->size, op, comm);
}

// Recursive doubling. `block` covers the aligned block of ranks around ours, and `result` those of it before ours.
static int scan(const void* send, struct span result, bool includes_ours, MPI_Op op, MPI_Comm comm) {
  const int rank = comm->group->rank;
  const struct span input = input_of(send, result, comm);
  TRY(wmpi_check_intracomm(comm) ?: use_input(input, op) ?: includes_ours || rank != 0 ? check_result(send, result) : MPI_SUCCESS);
  const struct scratch block = wmpi_scratch_like(input), theirs = wmpi_scratch_like(input);
  wmpi_copy(input, block.span);
  if (includes_ours) wmpi_copy(block.span, result);
  bool has_result = includes_ours;
  int error = MPI_SUCCESS;
  for (int step = 1; step < comm->group->size; step *= 2) {
    const int other = rank ^ step;
    if (other >= comm->group->size) continue;
    error = exchange(comm, other, block.span, other, theirs.span) ?: error;
    if (other < rank) {
      if (has_result) wmpi_combine(op, theirs.span.base, result);
      if (!has_result) wmpi_copy(theirs.span, result);
      has_result = true;
    }
    wmpi_fold(op, block.span, theirs.span, other > rank);
  }
  free(block.memory);
  free(theirs.memory);
  return error;
}

int wmpi_Scan(const void* send, void* receive, int count, MPI_Datatype type, MPI_Op op, MPI_Comm comm) {
  return scan(send, span_of(receive, count, type), true, op, comm);
}

int wmpi_Exscan(const void* send, void* receive, int count, MPI_Datatype type, MPI_Op op, MPI_Comm comm) {
  return scan(send, span_of(receive, count, type), false, op, comm);
}
