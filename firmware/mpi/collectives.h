// What the collective operations share, and those that the library itself uses. Each is blocking code, which the
// non-blocking form runs as a task. None relies on a send that completes before its receive is posted.
#pragma once

#include "requests.h"

// One tag serves all blocking collectives, since every rank calls them in the same order and messages do not overtake.
static inline struct envelope in_group(MPI_Comm comm, MPI_Group group, int rank) {
  return (struct envelope){comm, wmpi_member(group, rank), wmpi_task ? wmpi_task->tag : comm->tag, CHANNEL_COLLECTIVE};
}

// These differ only in an inter-communicator, where the first is of the local group and the second of the remote one.
static inline struct envelope member(MPI_Comm comm, int rank) { return in_group(comm, comm->group, rank); }
static inline struct envelope peer(MPI_Comm comm, int rank) { return in_group(comm, comm->peers, rank); }

static inline int receive_from(MPI_Comm comm, int rank, struct span span) {
  return wmpi_receive(span, member(comm, rank), MPI_STATUS_IGNORE);
}

static inline int exchange(MPI_Comm comm, int to, struct span sent, int from, struct span received) {
  return wmpi_send_receive(sent, member(comm, to), received, member(comm, from), MPI_STATUS_IGNORE);
}

static inline int check_root(MPI_Comm comm, int root) {
  if (comm->is_inter && (root == MPI_ROOT || root == MPI_PROC_NULL)) return MPI_SUCCESS;
  return root >= 0 && root < comm->peers->size ? MPI_SUCCESS : MPI_ERR_ROOT;
}

static inline bool has_root_role(MPI_Comm comm, int root) {
  return root == (comm->is_inter ? MPI_ROOT : comm->group->rank);
}

// Checks a buffer that the call will use, and keeps its type for as long.
static inline int use_span(struct span span) {
  TRY(wmpi_check_span(span));
  if (wmpi_task != NULL) wmpi_keep_for_task(span.type, MPI_OP_NULL);
  return MPI_SUCCESS;
}

// The network does only the program's blocking calls on intra-communicators.
static inline bool may_offload(MPI_Comm comm) { return wmpi_task == NULL && !comm->is_inter; }

// Where data flows one way, a loop of calls would let a sender run far ahead and fill its receiver's memory. This gives
// the mode for a call's sends, which is synchronous now and then.
enum mode wmpi_pace(MPI_Comm comm, size_t bytes);

// A binomial tree whose root is 0. A node's subtree is the nodes from it up to this many further, as far as they exist.
static inline int subtree_span(int node, int size) {
  return node != 0 ? node & -node : size == 1 ? 1 : 2 << (31 - __builtin_clz(size - 1));
}

// Requests of which only so many are under way at once. One that is all zero is empty.
#define BATCH 32
struct batch {
  unsigned started;
  int error;
  MPI_Request requests[BATCH];
};

// Waits first for the one that was started `width` before. All calls on a batch have the same width.
void wmpi_add_to_batch(struct batch* batch, unsigned width, enum mode mode, struct span span, struct envelope envelope);
int wmpi_finish_batch(struct batch* batch);

// A buffer with a part for each rank. With `each` alone, the parts are equal and adjacent.
struct layout {
  struct span each;
  const int* counts;  // with these two, it gives only the base and the type
  const int* displacements;
  int divisor;               // with this, it is the whole, which is cut into so many parts that are nearly equal
  bool is_shared;            // with this, it is every rank's part
  const struct span* parts;  // and with these, it is not used
};

static inline struct layout equal_parts(const void* base, int count, MPI_Datatype type) {
  return (struct layout){.each = span_of(base, count, type)};
}

static inline struct layout listed_parts(const void* base, const int counts[], const int displacements[],
                                         MPI_Datatype type) {
  // Without the lists, a count that fails the check.
  return (struct layout){.each = span_of(base, counts && displacements ? 0 : -1, type), counts, displacements};
}

struct span wmpi_part(const struct layout* layout, int rank);
// The parts from `first` up to `end`, which must be adjacent.
struct span wmpi_parts(const struct layout* layout, int first, int end);
int wmpi_use_layout(const struct layout* layout, int parts);
// Parts that each have a type, at offsets in bytes that either list gives. The caller frees them.
struct span* wmpi_typed_parts(int count, const void* base, const int counts[], const int offsets[],
                              const MPI_Aint wide_offsets[], const MPI_Datatype types[]);

enum algorithm { AUTO, BINOMIAL, BINARY_TREE, CHAIN, DOUBLING, HALVING, RING, BRUCK, PAIRWISE, OVERLAPPED, ALGORITHMS };
enum choice { FOR_BCAST, FOR_REDUCE, FOR_ALLREDUCE, FOR_REDUCE_SCATTER, FOR_ALLGATHER, FOR_ALLTOALL, CHOICES };
// What the user has asked for, or else what is best for so many bytes. Those are the whole vector's in a broadcast or a
// reduction, and all parts' together in the others.
enum algorithm wmpi_choose(enum choice choice, size_t bytes, int ranks);
// Into how many a broadcast is cut, if it must pass so many links.
int wmpi_count_segments(size_t bytes, int depth);

// These run on the hosts, and within the local group of an inter-communicator. The last two work in place.
int wmpi_broadcast(struct span span, int root, MPI_Comm comm);
int wmpi_allgather(struct layout all, MPI_Comm comm);
int wmpi_allreduce(struct span span, MPI_Op op, MPI_Comm comm);
int wmpi_barrier(MPI_Comm comm);
// A barrier of two messages a rank, which is slower than that one and much cheaper to simulate.
int wmpi_tree_barrier(MPI_Comm comm);
int wmpi_ring_allgather(const struct layout* all, MPI_Comm comm);
// The root exchanges a message with each other rank. `all` matters only there.
int wmpi_gather_directly(struct span ours, const struct layout* all, int root, MPI_Comm comm);
int wmpi_scatter_directly(const struct layout* all, struct span ours, int root, MPI_Comm comm);

// Each rank sends each peer its part, with so many pairs of messages under way at once.
int wmpi_exchange_all(const struct layout* sent, const struct layout* received, int pairs, MPI_Comm comm);
// Gives all of the local group what another group's leader offers. Only our leader needs `ours` and `other`.
int wmpi_swap_by_leaders(struct span ours, struct span theirs, int leader, struct envelope other, MPI_Comm comm);

static inline int swap_with_remote(struct span ours, struct span theirs, MPI_Comm comm) {
  return wmpi_swap_by_leaders(ours, theirs, 0, peer(comm, 0), comm);
}

// Only the program's blocking calls on intra-communicators try these. Each returns false if the network cannot do it,
// which is then so at every rank. A reduction's `result` matters only at the root, where it may be the same as `ours`.
bool wmpi_offload_barrier(MPI_Comm comm, int* error);
bool wmpi_offload_broadcast(struct span span, int root, MPI_Comm comm, int* error);
bool wmpi_offload_reduce(struct span ours, struct span result, MPI_Op op, int root, MPI_Comm comm, int* error);
bool wmpi_offload_allreduce(struct span ours, struct span result, MPI_Op op, MPI_Comm comm, int* error);
