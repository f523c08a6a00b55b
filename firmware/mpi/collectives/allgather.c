// Allgather.
#include <stdlib.h>

#include "../collectives.h"

static size_t bytes_of_parts(const struct layout* all, int first, int count, int size) {
  if (all->counts == NULL) return count * span_bytes(all->each);
  size_t items = 0;
  for (int i = 0; i < count; i++) items += all->counts[(first + i) % size];
  return items * all->each.type->size;
}

// Bruck's: a rank holds the parts from its own on, and doubles their number in each round.
static int allgather_bruck(const struct layout* all, size_t bytes, MPI_Comm comm) {
  const int size = comm->group->size, rank = comm->group->rank;
  char* packed = wmpi_allocate_unset(bytes);
  wmpi_pack(wmpi_part(all, rank), packed);
  int error = MPI_SUCCESS;
  for (int step = 1; step < size; step *= 2) {
    const int count = weir_min(step, size - step), from = (rank + step) % size;
    const struct span sent = raw_span(packed, bytes_of_parts(all, rank, count, size));
    const struct span received =
        raw_span(packed + bytes_of_parts(all, rank, step, size), bytes_of_parts(all, from, count, size));
    error = exchange(comm, (rank - step + size) % size, sent, from, received) ?: error;
  }
  const char* next = packed + span_bytes(wmpi_part(all, rank));
  for (int i = 1; i < size; i++) {
    const struct span part = wmpi_part(all, (rank + i) % size);
    wmpi_unpack(next, span_bytes(part), part);
    next += span_bytes(part);
  }
  free(packed);
  return error;
}

// Each part goes round once. The next receive is posted a step early, so that no part comes unexpected.
int wmpi_ring_allgather(const struct layout* all, MPI_Comm comm) {
  const int size = comm->group->size, rank = comm->group->rank;
  struct envelope left = member(comm, (rank + size - 1) % size);
  struct batch receives = {0}, sends = {0};
  for (int step = -1; step < size - 1; step++) {
    if (step == size - 2) left.rank = MPI_PROC_NULL;
    wmpi_add_to_batch(&receives, 2, MODE_RECEIVE, wmpi_part(all, (rank + 2 * size - step - 2) % size), left);
    if (step >= 0)
      wmpi_add_to_batch(&sends, 2, MODE_STANDARD, wmpi_part(all, (rank + size - step) % size),
                        member(comm, (rank + 1) % size));
  }
  const int error = wmpi_finish_batch(&receives);
  return wmpi_finish_batch(&sends) ?: error;
}

int wmpi_allgather(struct layout all, MPI_Comm comm) {
  const int size = comm->group->size;
  const size_t bytes = bytes_of_parts(&all, 0, size, size);
  return wmpi_choose(FOR_ALLGATHER, bytes, size) == RING ? wmpi_ring_allgather(&all, comm)
                                                         : allgather_bruck(&all, bytes, comm);
}

static int allgather(struct span ours, struct layout all, MPI_Comm comm) {
  TRY(wmpi_use_layout(&all, comm->peers->size));
  if (ours.base == MPI_IN_PLACE && !comm->is_inter) return wmpi_allgather(all, comm);
  TRY(use_span(ours));
  if (comm->is_inter)
    return wmpi_exchange_all(&(struct layout){.each = ours, .is_shared = true}, &all, BATCH / 2, comm);
  return wmpi_copy(ours, wmpi_part(&all, comm->group->rank)) ?: wmpi_allgather(all, comm);
}

int wmpi_Allgather(const void* send, int send_count, MPI_Datatype send_type, void* receive, int receive_count,
                   MPI_Datatype receive_type, MPI_Comm comm) {
  return allgather(span_of(send, send_count, send_type), equal_parts(receive, receive_count, receive_type), comm);
}

int wmpi_Allgatherv(const void* send, int send_count, MPI_Datatype send_type, void* receive, const int counts[],
                    const int displacements[], MPI_Datatype receive_type, MPI_Comm comm) {
  return allgather(span_of(send, send_count, send_type), listed_parts(receive, counts, displacements, receive_type),
                   comm);
}
