// All-to-all.
#include <stdlib.h>

#include "../collectives.h"

// Each round takes a place in the batch even if it has nothing to move, so that ranks keep in step.
static void add_part(struct batch* batch, int width, enum mode mode, const struct layout* layout, int rank,
                     MPI_Comm comm) {
  const struct span part = rank < comm->peers->size ? wmpi_part(layout, rank) : raw_span(NULL, 0);
  const struct envelope nobody = {comm, MPI_PROC_NULL, 0, CHANNEL_COLLECTIVE};
  const bool is_empty = span_bytes(part) == 0;
  wmpi_add_to_batch(batch, width, mode, is_empty ? raw_span(NULL, 0) : part, is_empty ? nobody : peer(comm, rank));
}

// In round k, a rank sends to the one that is k further on.
int wmpi_exchange_all(const struct layout* sent, const struct layout* received, int pairs, MPI_Comm comm) {
  const int rank = comm->group->rank,
            rounds = comm->group->size > comm->peers->size ? comm->group->size : comm->peers->size;
  struct batch batch = {0};
  for (int round = comm->is_inter ? 0 : 1; round < rounds; round++) {
    add_part(&batch, 2 * pairs, MODE_RECEIVE, received, (rank - round + rounds) % rounds, comm);
    add_part(&batch, 2 * pairs, MODE_STANDARD, sent, (rank + round) % rounds, comm);
  }
  const int error = comm->is_inter ? MPI_SUCCESS : wmpi_copy(wmpi_part(sent, rank), wmpi_part(received, rank));
  return wmpi_finish_batch(&batch) ?: error;
}

// In round k, the ranks whose sum is k swap their parts.
static int alltoall_in_place(const struct layout* all, MPI_Comm comm) {
  const int size = comm->group->size, rank = comm->group->rank;
  int error = MPI_SUCCESS;
  for (int round = 0; round < size; round++) {
    const int other = (round - rank + size) % size;
    const struct span part = wmpi_part(all, other);
    if (other == rank || span_bytes(part) == 0) continue;
    void* packed = wmpi_allocate_unset(span_bytes(part));
    wmpi_pack(part, packed);
    error = exchange(comm, other, raw_span(packed, span_bytes(part)), other, part) ?: error;
    free(packed);
  }
  return error;
}

// Moves the slots that have this bit in their number to a message, or back. They come in runs of that many.
static size_t move_slots(char* slots, int count, size_t bytes, int bit, char* message, bool is_back) {
  size_t moved = 0;
  for (int first = bit; first < count; first += 2 * bit) {
    const struct span run = raw_span(slots + first * bytes, weir_min(bit, count - first) * bytes);
    is_back ? wmpi_unpack(message + moved, run.count, run) : wmpi_pack(run, message + moved);
    moved += run.count;
  }
  return moved;
}

// Bruck's: slot k holds a part that goes k ranks further, and each round moves it by one bit of k.
static int alltoall_bruck(const struct layout* sent, const struct layout* received, MPI_Comm comm) {
  const int size = comm->group->size, rank = comm->group->rank;
  const size_t bytes = span_bytes(received->each), half = size / 2 * bytes;
  REQUIRE(span_bytes(sent->each) == bytes, MPI_ERR_TRUNCATE);
  char *slots = wmpi_allocate_unset(size * bytes + 2 * half), *leaving = slots + size * bytes, *coming = leaving + half;
  for (int i = 0; i < size; i++) wmpi_pack(wmpi_part(sent, (rank + i) % size), slots + i * bytes);
  int error = MPI_SUCCESS;
  for (int bit = 1; bit < size; bit *= 2) {
    const size_t moved = move_slots(slots, size, bytes, bit, leaving, false);
    error = exchange(comm, (rank + bit) % size, raw_span(leaving, moved), (rank - bit + size) % size,
                     raw_span(coming, moved))
                ?: error;
    move_slots(slots, size, bytes, bit, coming, true);
  }
  for (int i = 0; i < size; i++) wmpi_unpack(slots + i * bytes, bytes, wmpi_part(received, (rank - i + size) % size));
  free(slots);
  return error;
}

// Only with equal parts do all ranks make the same choice, and only Bruck's needs that.
static int alltoall(struct layout sent, struct layout received, bool is_equal, MPI_Comm comm) {
  const int size = comm->peers->size;
  const bool is_in_place = sent.each.base == MPI_IN_PLACE && !comm->is_inter;
  TRY(wmpi_use_layout(&received, size) ?: is_in_place ? MPI_SUCCESS : wmpi_use_layout(&sent, size));
  size_t bytes = is_equal ? size * span_bytes(received.each) : 0;
  for (int rank = 0; !is_equal && rank < size; rank++) bytes += span_bytes(wmpi_part(&received, rank));
  const enum algorithm algorithm = wmpi_choose(FOR_ALLTOALL, bytes, size);
  if (algorithm == BRUCK && is_equal && !comm->is_inter)
    return alltoall_bruck(is_in_place ? &received : &sent, &received, comm);
  if (is_in_place) return alltoall_in_place(&received, comm);
  return wmpi_exchange_all(&sent, &received, algorithm == PAIRWISE ? 1 : BATCH / 2, comm);
}

int wmpi_Alltoall(const void* send, int send_count, MPI_Datatype send_type, void* receive, int receive_count,
                  MPI_Datatype receive_type, MPI_Comm comm) {
  return alltoall(equal_parts(send, send_count, send_type), equal_parts(receive, receive_count, receive_type), true,
                  comm);
}

int wmpi_Alltoallv(const void* send, const int send_counts[], const int send_displacements[], MPI_Datatype send_type,
                   void* receive, const int receive_counts[], const int receive_displacements[],
                   MPI_Datatype receive_type, MPI_Comm comm) {
  return alltoall(listed_parts(send, send_counts, send_displacements, send_type),
                  listed_parts(receive, receive_counts, receive_displacements, receive_type), false, comm);
}

int wmpi_Alltoallw(const void* send, const int send_counts[], const int send_offsets[], const MPI_Datatype send_types[],
                   void* receive, const int receive_counts[], const int receive_offsets[],
                   const MPI_Datatype receive_types[], MPI_Comm comm) {
  const int size = comm->peers->size;
  REQUIRE(receive != MPI_IN_PLACE && (send != MPI_IN_PLACE || !comm->is_inter), MPI_ERR_BUFFER);
  struct span* sent =
      wmpi_typed_parts(send == MPI_IN_PLACE ? 0 : size, send, send_counts, send_offsets, NULL, send_types);
  struct span* received = wmpi_typed_parts(size, receive, receive_counts, receive_offsets, NULL, receive_types);
  const int error = alltoall((struct layout){.each.base = (char*)send, .parts = sent},
                             (struct layout){.parts = received}, false, comm);
  free(sent);
  free(received);
  return error;
}
