// The algorithms of reductions.
#pragma once

#include "../collectives.h"

// A buffer with the layout of another, since operations work on typed data.
struct scratch {
  struct span span;
  void* memory;
};

struct scratch wmpi_scratch_like(struct span span);
// ours = ours op theirs, or the reverse. `theirs` is spoilt.
void wmpi_fold(MPI_Op op, struct span ours, struct span theirs, bool theirs_is_later);

// In all of these, `result` may be the same as `input`. It matters only at the root, if there is one.

// These combine in the order of the ranks, unless the operation commutes.
int wmpi_reduce_binomial(struct span input, struct span result, MPI_Op op, int root, MPI_Comm comm);
int wmpi_allreduce_doubling(struct span input, struct span result, MPI_Op op, MPI_Comm comm);

// These give each rank a part of the vector to reduce, and need an operation that commutes.
enum { EVERY_RANK = -1 };
int wmpi_reduce_halving(struct span input, struct span result, MPI_Op op, int root, MPI_Comm comm);
int wmpi_reduce_scatter_halving(const struct layout* input, struct span result, MPI_Op op, MPI_Comm comm);
int wmpi_reduce_scatter_ring(const struct layout* input, struct span result, MPI_Op op, MPI_Comm comm);

// Recursive doubling and halving run among a power of two of players. Each rank beyond that hands its values to a
// neighbour, and sits out. A root never does.
struct players {
  int count, pairs, root;
  int ours;     // negative if we sit out
  int partner;  // negative if we have none
};

static inline int rank_of_player(const struct players* players, int player) {
  return player >= players->pairs ? player + players->pairs : 2 * player == players->root ? 2 * player : 2 * player + 1;
}

static inline struct players players_of(MPI_Comm comm, int root) {
  const int size = comm->group->size, rank = comm->group->rank, count = 1 << (31 - __builtin_clz(size));
  struct players players = {count, size - count, root, rank - (size - count), -1};
  if (rank >= 2 * players.pairs) return players;
  players.partner = rank ^ 1;
  players.ours = rank_of_player(&players, rank / 2) == rank ? rank / 2 : -1;
  return players;
}
