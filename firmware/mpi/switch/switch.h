// The ranks' side of collectives in the switches. handlers/collectives/README.md describes the protocol.
#pragma once

#include <weir/host.h>
#include <weir/switch_collectives.h>

#include "../core.h"

// ---- exchanges.c: packets for switches, and their answers.

#define MOST_EXCHANGES 128

static inline struct weir_header invocation_of(struct weir_handler handler, uint16_t tag) {
  return (struct weir_header){.destination = handler.node,
                              .source = weir_self(),
                              .kind = WEIR_KIND_INVOKE,
                              .tag = tag,
                              .handler = handler.id,
                              .cpu = WEIR_ANY_CPU};
}

// Waits until fewer than `window` exchanges are open, and gives the next one's packet. That has a header of zeros but
// for `reply_queue`, and room up to the MTU.
struct collective_packet* wmpi_next_packet(uint32_t window);
// These send that packet, with `length` bytes in all. The first takes no answer.
void wmpi_tell_switch(struct weir_header invocation, uint32_t length);
void wmpi_ask_switch(struct weir_header invocation, uint32_t length, void* answer, uint32_t capacity);
// Waits for all answers, while other messages make progress.
void wmpi_await_switches(void);
// Calls this once no answer is missing, which may be at once.
struct wmpi_afterwards {
  struct wmpi_afterwards* next;
  void (*run)(struct wmpi_afterwards* self);
};
void wmpi_when_answered(struct wmpi_afterwards* action);

// ---- shape.c: which switches a tree has.

#define NO_VERTEX (-1)

struct vertex {
  struct weir_handler handler;
  int parent;
  int children;  // ranks and vertices
};

// Its arrays are from the heap.
struct shape {
  struct vertex* vertices;  // each comes before its parent
  int count;                // 0 if no switch has the handler
  int fan_in;               // the most children of any
  int* parent_of_rank;
};

// `leaves` has the switch that each rank's host is linked to. The tree has this fan-in, or more if switches are scarce.
struct shape wmpi_shape_tree(const struct weir_switch* leaves, int ranks, int fan_in);

// ---- trees.c: opening and leaving them.

// A communicator has a tree for short vectors, which takes little of the switches' memory, and one for long ones.
enum tree_kind { SHORT_TREE, LONG_TREE, TREE_KINDS };
#define SHORT_CHUNK_BYTES (5 * COLLECTIVE_GRANULE)
#define SHORT_WINDOW 8

// As one rank sees it.
struct tree {
  struct collective_parent parent;
  uint16_t window;  // 0 until a call has tried to open it
  uint16_t chunk_bytes;
  uint16_t slot;  // of the next chunk
};

// Collective. Gives null, at every rank, if the switches cannot have such a tree.
struct tree* wmpi_tree_of(MPI_Comm comm, enum tree_kind kind, int* error);

// ---- calls.c

struct switch_call {
  struct span ours;    // what this rank gives, if `gives`
  struct span result;  // what it gets, if `gets`. Both have the vector's length in any case
  bool gives, gets;
  MPI_Op op;  // null unless it is a reduction
};

// False, at every rank, if the hosts must do it.
bool wmpi_run_in_switches(const struct switch_call* call, MPI_Comm comm, int* error);
