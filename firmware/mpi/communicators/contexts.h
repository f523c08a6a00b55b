// A communicator's context is in the match bits of its messages. It is one that no member has in another.
#pragma once

#include "../collectives.h"

// The ranks that must agree: the local group of a communicator, and perhaps a second group that its leader talks to.
struct electorate {
  MPI_Comm local;
  bool has_two_sides;
  int leader;
  struct envelope other;
};

static inline struct electorate all_of(MPI_Comm comm) {
  return (struct electorate){comm, comm->is_inter, 0, peer(comm, 0)};
}

// Collective. The context is then taken at every rank, until that frees it.
int wmpi_agree_on_context(struct electorate ranks, int* context);
void wmpi_free_context(int context);
