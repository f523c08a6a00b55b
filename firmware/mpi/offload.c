// Which collectives the NICs can do for MPI.
#include <weir/seastar/collectives.h>

#include "collectives.h"

// The NICs have one tree, of all ranks, and no contexts. Calls on different communicators of all ranks cannot be
// confused even so: a program that made them in different orders would deadlock anyway.
static bool can_offload(MPI_Comm comm) {
  return comm->group->size == wmpi_COMM_WORLD.group->size && seastar_has_collectives();
}

bool wmpi_offload_barrier(MPI_Comm comm, int* error) {
  if (!can_offload(comm)) return false;
  *error = seastar_barrier() == 0 ? MPI_SUCCESS : ERR_UNREACHABLE;
  return true;
}

bool wmpi_offload_broadcast(struct span span, int root, MPI_Comm comm, int* error) {
  (void)span, (void)root, (void)comm, (void)error;
  return false;
}

bool wmpi_offload_reduce(struct span ours, struct span result, MPI_Op op, int root, MPI_Comm comm, int* error) {
  (void)ours, (void)result, (void)op, (void)root, (void)comm, (void)error;
  return false;
}

void wmpi_offload_release(MPI_Comm comm) { (void)comm; }

bool wmpi_offload_allreduce(struct span ours, struct span span, MPI_Op op, MPI_Comm comm, int* error) {
  static const struct {
    MPI_Datatype mpi;
    enum seastar_type nic;
  } types[] = {{MPI_DOUBLE, SEASTAR_DOUBLE},
               {MPI_FLOAT, SEASTAR_FLOAT},
               {MPI_INT, SEASTAR_INT32},
               {MPI_INT32_T, SEASTAR_INT32},
               {MPI_UNSIGNED, SEASTAR_UINT32},
               {MPI_UINT32_T, SEASTAR_UINT32},
               {MPI_LONG, SEASTAR_INT64},
               {MPI_LONG_LONG, SEASTAR_INT64},
               {MPI_INT64_T, SEASTAR_INT64},
               {MPI_UNSIGNED_LONG, SEASTAR_UINT64},
               {MPI_UNSIGNED_LONG_LONG, SEASTAR_UINT64},
               {MPI_UINT64_T, SEASTAR_UINT64}};
  static const struct {
    MPI_Op mpi;
    enum seastar_operation nic;
  } ops[] = {{MPI_SUM, SEASTAR_SUM},  {MPI_PROD, SEASTAR_PRODUCT}, {MPI_MIN, SEASTAR_MIN}, {MPI_MAX, SEASTAR_MAX},
             {MPI_BAND, SEASTAR_AND}, {MPI_BOR, SEASTAR_OR},       {MPI_BXOR, SEASTAR_XOR}};
  if (span.count == 0 || span_bytes(span) > SEASTAR_REDUCE_BYTES || !can_offload(comm)) return false;
  for (size_t t = 0; t < sizeof types / sizeof *types; t++) {
    for (size_t o = 0; types[t].mpi == span.type && o < sizeof ops / sizeof *ops; o++) {
      if (ops[o].mpi != op) continue;
      wmpi_copy(ours, span);
      *error = seastar_allreduce(span.base, span.count, types[t].nic, ops[o].nic) == 0 ? MPI_SUCCESS : ERR_UNREACHABLE;
      return true;
    }
  }
  return false;
}
