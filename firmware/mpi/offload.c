// Which collectives the network does for MPI: in the handlers of its switches, or in the firmware of SeaStars.
#include <stdlib.h>
#include <string.h>

#include <weir/process.h>
#include <weir/seastar/collectives.h>

#include "collectives.h"
#include "switch/switch.h"

static bool uses_switches(void) {
  static enum { UNKNOWN, HOST, SWITCH } where;
  if (where == UNKNOWN) {
    const char* setting = getenv("WEIR_MPI_COLLECTIVES") ?: "host";
    where = strcmp(setting, "switch") == 0 ? SWITCH : HOST;
    if (where == HOST && strcmp(setting, "host") != 0)
      wmpi_fatal("WEIR_MPI_COLLECTIVES must be host or switch, not '%s'", setting);
    if (where == SWITCH && weir_process->mtu == 0)
      wmpi_fatal("collectives in switches need hosts with channel adapters; a SeaStar has --set collectives=true");
  }
  return where == SWITCH;
}

// The NICs have one tree, of all ranks, and no contexts. Calls on different communicators of all ranks cannot be
// confused even so: a program that made them in different orders would deadlock anyway.
static bool nics_have_tree(MPI_Comm comm) {
  return comm->group->size == wmpi_COMM_WORLD.group->size && seastar_has_collectives();
}

static bool allreduce_in_nics(struct span ours, struct span span, MPI_Op op, MPI_Comm comm, int* error) {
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
  if (span.count == 0 || span_bytes(span) > SEASTAR_REDUCE_BYTES || !nics_have_tree(comm)) return false;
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

bool wmpi_offload_barrier(MPI_Comm comm, int* error) {
  const struct span nothing = raw_span(NULL, 0);
  if (uses_switches())
    return wmpi_run_in_switches(&(struct switch_call){nothing, nothing, true, true, NULL}, comm, error);
  if (!nics_have_tree(comm)) return false;
  *error = seastar_barrier() == 0 ? MPI_SUCCESS : ERR_UNREACHABLE;
  return true;
}

bool wmpi_offload_broadcast(struct span span, int root, MPI_Comm comm, int* error) {
  const bool is_root = comm->group->rank == root;
  return uses_switches() &&
         wmpi_run_in_switches(&(struct switch_call){span, span, is_root, !is_root, NULL}, comm, error);
}

bool wmpi_offload_reduce(struct span ours, struct span result, MPI_Op op, int root, MPI_Comm comm, int* error) {
  const bool is_root = comm->group->rank == root;
  return uses_switches() && wmpi_run_in_switches(&(struct switch_call){ours, result, true, is_root, op}, comm, error);
}

bool wmpi_offload_allreduce(struct span ours, struct span result, MPI_Op op, MPI_Comm comm, int* error) {
  if (!uses_switches()) return allreduce_in_nics(ours, result, op, comm, error);
  return wmpi_run_in_switches(&(struct switch_call){ours, result, true, true, op}, comm, error);
}
