// What the collective operations share, and those that the library itself uses.
#pragma once

#include "requests.h"

// One tag serves all, since every rank calls them in the same order and messages do not overtake.
static inline struct envelope member(MPI_Comm comm, int rank) {
  return (struct envelope){comm, rank, 0, CHANNEL_COLLECTIVE};
}

static inline int receive_from(MPI_Comm comm, int rank, struct span span) {
  return wmpi_receive(span, member(comm, rank), MPI_STATUS_IGNORE);
}

static inline int exchange(MPI_Comm comm, int to, struct span sent, int from, struct span received) {
  return wmpi_send_receive(sent, member(comm, to), received, member(comm, from), MPI_STATUS_IGNORE);
}

static inline int check_root(MPI_Comm comm, int root) {
  return wmpi_check_intracomm(comm) ?: root >= 0 && root < comm->group->size ? MPI_SUCCESS : MPI_ERR_ROOT;
}

// Where data flows one way, a loop of calls would let a sender run ahead until its receiver overflowed. This gives the
// mode for a call's sends, which is synchronous now and then.
enum mode wmpi_pace(MPI_Comm comm, size_t bytes);

// A binomial tree whose root is 0. A node's subtree is the nodes from it up to this many further, as far as they exist.
static inline int subtree_span(int node, int size) {
  return node != 0 ? node & -node : size == 1 ? 1 : 2 << (31 - __builtin_clz(size - 1));
}

// A buffer with a part for each rank.
struct layout {
  struct span each;
  const int* counts;  // these two are null if the parts are equal and adjacent
  const int* displacements;
};

static inline struct span part_of(struct layout layout, int rank) {
  const MPI_Aint first = layout.counts && layout.displacements ? layout.displacements[rank] : rank * layout.each.count;
  return span_of(layout.each.base + first * wmpi_extent(layout.each.type),
                 layout.counts ? layout.counts[rank] : layout.each.count, layout.each.type);
}

int wmpi_broadcast(struct span span, int root, MPI_Comm comm);
int wmpi_scatterv(struct layout all, struct span ours, int root, MPI_Comm comm);
// These two work in place.
int wmpi_allgather(struct layout all, MPI_Comm comm);
int wmpi_allreduce(struct span span, MPI_Op op, MPI_Comm comm);
// A barrier of two messages a rank, which is slower than MPI_Barrier and much cheaper to simulate.
int wmpi_tree_barrier(MPI_Comm comm);

// Only the program's blocking calls on intra-communicators try these. Each returns false if the network cannot do it,
// which is then so at every rank. A reduction's `result` matters only at the root, where it may be the same as `ours`.
bool wmpi_offload_barrier(MPI_Comm comm, int* error);
bool wmpi_offload_broadcast(struct span span, int root, MPI_Comm comm, int* error);
bool wmpi_offload_reduce(struct span ours, struct span result, MPI_Op op, int root, MPI_Comm comm, int* error);
bool wmpi_offload_allreduce(struct span span, MPI_Op op, MPI_Comm comm, int* error);
