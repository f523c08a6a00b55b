// Every collective is the same to the switches: each rank sends a part of each chunk and gets a result, and either may
// be empty. A rank decides from what MPI makes equal on all of them whether the switches do a call.
#include <stdlib.h>
#include <string.h>

#include <weir/host.h>

#include "switch.h"

static bool find_operation(MPI_Op op, uint8_t* operation) {
  static const uint8_t operations[] = {
      [OP_MAX] = COLLECTIVE_MAX,   [OP_MIN] = COLLECTIVE_MIN,    [OP_SUM] = COLLECTIVE_SUM,
      [OP_PROD] = COLLECTIVE_PROD, [OP_LAND] = COLLECTIVE_LAND,  [OP_LOR] = COLLECTIVE_LOR,
      [OP_LXOR] = COLLECTIVE_LXOR, [OP_BAND] = COLLECTIVE_BAND,  [OP_BOR] = COLLECTIVE_BOR,
      [OP_BXOR] = COLLECTIVE_BXOR, [OP_MAXLOC] = COLLECTIVE_MAX, [OP_MINLOC] = COLLECTIVE_MIN};
  if (op->function != NULL || op->operation >= sizeof operations) return false;
  *operation = operations[op->operation];
  return true;
}

// These give COLLECTIVE_TYPES for what the switches do not have.

static enum collective_type integer_of(enum collective_type smallest, size_t size) {
  return size <= 8 ? smallest + __builtin_ctz(size) : COLLECTIVE_TYPES;
}

static enum collective_type real_of(size_t size) {
  return size == sizeof(float) ? COLLECTIVE_FLOAT : size == sizeof(double) ? COLLECTIVE_DOUBLE : COLLECTIVE_TYPES;
}

static enum collective_type type_of(MPI_Datatype type, enum collective_operation operation) {
  static const uint8_t with_index[COLLECTIVE_TYPES + 1] = {[COLLECTIVE_INT16] = COLLECTIVE_INT16_INDEX,
                                                           [COLLECTIVE_INT32] = COLLECTIVE_INT32_INDEX,
                                                           [COLLECTIVE_INT64] = COLLECTIVE_INT64_INDEX,
                                                           [COLLECTIVE_FLOAT] = COLLECTIVE_FLOAT_INDEX,
                                                           [COLLECTIVE_DOUBLE] = COLLECTIVE_DOUBLE_INDEX};
  switch (type->kind) {
    case KIND_SIGNED:
      return integer_of(COLLECTIVE_INT8, type->size);
    case KIND_UNSIGNED:
    case KIND_LOGICAL:
    case KIND_BYTE:
      return integer_of(COLLECTIVE_UINT8, type->size);
    case KIND_REAL:
      return real_of(type->size);
    case KIND_COMPLEX:
      return operation == COLLECTIVE_SUM ? real_of(type->size / 2) : COLLECTIVE_TYPES;
    case KIND_PAIR:
      if (type_of(type->blocks[1].type, operation) != COLLECTIVE_INT32) return COLLECTIVE_TYPES;
      return with_index[type_of(type->blocks[0].type, operation)] ?: COLLECTIVE_TYPES;
    default:
      return COLLECTIVE_TYPES;
  }
}

// Each chunk costs a rank a system call, and each switch on the way to the top has to add up a whole chunk before the
// next can begin. The sum of the two is least for chunks that grow as the root of the vector's length.
static size_t chunk_for(const struct tree* tree, size_t bytes) {
  enum { BYTES_ADDED_IN_A_CALL = 40 };
  size_t chunk = SHORT_CHUNK_BYTES;
  while (chunk < tree->chunk_bytes && chunk * chunk < BYTES_ADDED_IN_A_CALL * bytes) chunk += COLLECTIVE_GRANULE;
  return weir_min(chunk, (size_t)tree->chunk_bytes);
}

// `from` is null if this rank gives nothing, and `to` if it gets nothing.
static void send_chunks(struct tree* tree, struct collective_packet header, const char* from, char* to, size_t bytes) {
  const size_t chunk = chunk_for(tree, bytes);
  header.kind = COLLECTIVE_PART;
  header.vector_bytes = (uint32_t)bytes;
  header.child = tree->parent.child;
  header.wants_data = to != NULL;
  struct weir_header invocation = invocation_of(tree->parent.handler, tree->parent.group);
  size_t at = 0;
  do {
    const size_t length = weir_min(chunk, bytes - at);
    struct collective_packet* packet = wmpi_next_packet(tree->window);
    header.reply_queue = packet->reply_queue;
    header.slot = (uint8_t)tree->slot;
    if (++tree->slot == tree->window) tree->slot = 0;
    *packet = header;
    if (from != NULL) memcpy(packet->data, from + at, length);
    invocation.cpu = collective_cpu(&tree->parent, tree->chunk_bytes, packet);
    wmpi_ask_switch(invocation, sizeof *packet + (from != NULL ? length : 0), to != NULL ? to + at : (char*)packet,
                    to != NULL ? length : 0);
    at += length;
  } while (at < bytes);
}

// A call counts once, at its communicator's first rank. A run has both metrics or neither.
static void count_call(MPI_Comm comm, bool is_in_switches) {
  static const char* const metrics[] = {"collectives_on_hosts", "collectives_in_switches"};
  static bool has_counted;
  if (comm->group->rank != 0) return;
  weir_metric(metrics[is_in_switches], 1);
  if (!has_counted) weir_metric(metrics[!is_in_switches], 0);
  has_counted = true;
}

bool wmpi_run_in_switches(const struct switch_call* call, MPI_Comm comm, int* error) {
  struct collective_packet header = {.operation = COLLECTIVE_PASS};
  const size_t bytes = span_bytes(call->ours);
  const bool is_possible =
      comm->group->size > 1 &&
      (call->op == NULL || (find_operation(call->op, &header.operation) &&
                            (header.type = type_of(call->ours.type, header.operation)) != COLLECTIVE_TYPES));
  const enum tree_kind kind = bytes <= SHORT_WINDOW * SHORT_CHUNK_BYTES ? SHORT_TREE : LONG_TREE;
  struct tree* tree = is_possible ? wmpi_tree_of(comm, kind, error) : NULL;
  if (tree == NULL) {
    count_call(comm, false);
    return *error != MPI_SUCCESS;
  }

  // A chunk's result comes only after its part has left, so one copy serves for both.
  const bool packs = call->gives && !is_contiguous(call->ours), unpacks = call->gets && !is_contiguous(call->result);
  char* packed = packs || unpacks ? wmpi_allocate_unset(bytes) : NULL;
  if (packs) wmpi_pack(call->ours, packed);
  const char* from = packs ? packed : span_start(call->ours);
  char* to = unpacks ? packed : span_start(call->result);
  send_chunks(tree, header, call->gives ? from : NULL, call->gets ? to : NULL, bytes);
  count_call(comm, true);
  // A rank that gets nothing runs ahead, as far as the window lets it.
  if (call->gets) wmpi_await_switches();
  if (unpacks) wmpi_unpack(packed, bytes, call->result);
  free(packed);
  return true;
}
