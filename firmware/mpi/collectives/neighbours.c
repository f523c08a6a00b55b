// Collectives among the neighbours in a topology.
#include <stdlib.h>

#include "../collectives.h"
#include "../communicators/topology.h"

static MPI_Request begin(enum mode mode, const struct layout* layout, int part, int rank, MPI_Comm comm) {
  return rank == MPI_PROC_NULL ? MPI_REQUEST_NULL : wmpi_begin(mode, wmpi_part(layout, part), member(comm, rank));
}

static int exchange_with_neighbours(struct layout sent, struct layout received, MPI_Comm comm) {
  REQUIRE(comm->topology != NULL, MPI_ERR_TOPOLOGY);
  const struct neighbours in = wmpi_sources(comm), out = wmpi_destinations(comm);
  TRY(wmpi_use_layout(&received, in.count) ?: wmpi_use_layout(&sent, out.count));
  MPI_Request* requests = wmpi_allocate_unset((in.count + out.count) * sizeof(MPI_Request));
  // In a short ring, both neighbours are one rank. What it sends downwards comes first, and is from above.
  const int flip = comm->topology->kind == MPI_CART;
  for (int i = 0; i < in.count; i++) requests[i] = begin(MODE_RECEIVE, &received, i ^ flip, in.ranks[i ^ flip], comm);
  for (int i = 0; i < out.count; i++) requests[in.count + i] = begin(MODE_STANDARD, &sent, i, out.ranks[i], comm);
  int error = MPI_SUCCESS;
  for (int i = 0; i < in.count + out.count; i++) {
    if (requests[i] != MPI_REQUEST_NULL) error = wmpi_finish(requests[i], MPI_STATUS_IGNORE) ?: error;
  }
  free(requests);
  return error;
}

static struct layout one_for_all(const void* base, int count, MPI_Datatype type) {
  return (struct layout){.each = span_of(base, count, type), .is_shared = true};
}

int wmpi_Neighbor_allgather(const void* send, int send_count, MPI_Datatype send_type, void* receive, int receive_count,
                            MPI_Datatype receive_type, MPI_Comm comm) {
  return exchange_with_neighbours(one_for_all(send, send_count, send_type),
                                  equal_parts(receive, receive_count, receive_type), comm);
}

int wmpi_Neighbor_allgatherv(const void* send, int send_count, MPI_Datatype send_type, void* receive,
                             const int counts[], const int displacements[], MPI_Datatype receive_type, MPI_Comm comm) {
  return exchange_with_neighbours(one_for_all(send, send_count, send_type),
                                  listed_parts(receive, counts, displacements, receive_type), comm);
}

int wmpi_Neighbor_alltoall(const void* send, int send_count, MPI_Datatype send_type, void* receive, int receive_count,
                           MPI_Datatype receive_type, MPI_Comm comm) {
  return exchange_with_neighbours(equal_parts(send, send_count, send_type),
                                  equal_parts(receive, receive_count, receive_type), comm);
}

int wmpi_Neighbor_alltoallv(const void* send, const int send_counts[], const int send_displacements[],
                            MPI_Datatype send_type, void* receive, const int receive_counts[],
                            const int receive_displacements[], MPI_Datatype receive_type, MPI_Comm comm) {
  return exchange_with_neighbours(listed_parts(send, send_counts, send_displacements, send_type),
                                  listed_parts(receive, receive_counts, receive_displacements, receive_type), comm);
}

int wmpi_Neighbor_alltoallw(const void* send, const int send_counts[], const MPI_Aint send_offsets[],
                            const MPI_Datatype send_types[], void* receive, const int receive_counts[],
                            const MPI_Aint receive_offsets[], const MPI_Datatype receive_types[], MPI_Comm comm) {
  REQUIRE(comm->topology != NULL, MPI_ERR_TOPOLOGY);
  struct span* sent =
      wmpi_typed_parts(wmpi_destinations(comm).count, send, send_counts, NULL, send_offsets, send_types);
  struct span* received =
      wmpi_typed_parts(wmpi_sources(comm).count, receive, receive_counts, NULL, receive_offsets, receive_types);
  const int error = exchange_with_neighbours((struct layout){.parts = sent}, (struct layout){.parts = received}, comm);
  free(sent);
  free(received);
  return error;
}
