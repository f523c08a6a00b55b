// Which collectives the network does for MPI: in the handlers of its switches, or in the firmware of SeaStars.
#include <stdlib.h>
#include <string.h>

#include <weir/process.h>
#include <weir/seastar/collectives.h>

#include "collectives.h"
#include "switch/switch.h"
#include "threads.h"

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
// confused even so: a program that made them in different orders would deadlock anyway, unless its threads did.
static bool nics_have_tree(MPI_Comm comm) {
  return seastar_has_collectives() && comm->group->size == wmpi_COMM_WORLD.group->size && !wmpi_is_threaded;
}

// Another rank may need credit or a lock from this one before it can join.
static int run_in_nics(void* values, uint32_t count, enum seastar_type type, enum seastar_operation operation) {
  return seastar_allreduce_with(wmpi_await_change, values, count, type, operation) == 0 ? MPI_SUCCESS : ERR_UNREACHABLE;
}

static bool allreduce_in_nics(struct span ours, struct span result, MPI_Op op, MPI_Comm comm, int* error) {
  static const uint8_t types[][2] = {[KIND_SIGNED] = {SEASTAR_INT32, SEASTAR_INT64},
                                     [KIND_UNSIGNED] = {SEASTAR_UINT32, SEASTAR_UINT64},
                                     [KIND_REAL] = {SEASTAR_FLOAT, SEASTAR_DOUBLE}};
  static const MPI_Op ops[] = {
      [SEASTAR_SUM] = MPI_SUM,  [SEASTAR_PRODUCT] = MPI_PROD, [SEASTAR_MIN] = MPI_MIN, [SEASTAR_MAX] = MPI_MAX,
      [SEASTAR_AND] = MPI_BAND, [SEASTAR_OR] = MPI_BOR,       [SEASTAR_XOR] = MPI_BXOR};
  if (!nics_have_tree(comm) || result.count == 0 || span_bytes(result) > SEASTAR_REDUCE_BYTES) return false;
  const enum wmpi_kind kind = result.type->kind;
  const size_t size = result.type->size;
  if ((kind != KIND_SIGNED && kind != KIND_UNSIGNED && kind != KIND_REAL) || (size != 4 && size != 8)) return false;
  for (enum seastar_operation operation = 0; operation < sizeof ops / sizeof(MPI_Op); operation++) {
    if (ops[operation] != op) continue;
    if (ours.base != result.base) wmpi_copy(ours, result);
    *error = run_in_nics(result.base, result.count, types[kind][size == 8], operation);
    return true;
  }
  return false;
}

bool wmpi_offload_barrier(MPI_Comm comm, int* error) {
  const struct span nothing = raw_span(NULL, 0);
  if (uses_switches())
    return wmpi_run_in_switches(&(struct switch_call){nothing, nothing, true, true, NULL}, comm, error);
  if (!nics_have_tree(comm)) return false;
  *error = run_in_nics(&(int32_t){0}, 0, SEASTAR_INT32, SEASTAR_SUM);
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
