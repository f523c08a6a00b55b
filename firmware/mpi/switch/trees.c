// A communicator's first rank plans each of its trees, opens a group in each switch, and tells the ranks their places.
#include <stdlib.h>
#include <string.h>

#include "../threads.h"
#include "switch.h"

// A long vector moves at the pace of the switch with the most children, and a short one at that of the deepest path.
static const int fan_ins[TREE_KINDS] = {[SHORT_TREE] = 32, [LONG_TREE] = 4};
// What a long tree's window may take of one switch's memory.
#define LONG_TREE_BYTES (4 << 20)

struct wmpi_offload {
  struct wmpi_afterwards leaving;
  struct tree trees[TREE_KINDS];
};

static void tell(struct collective_parent to, enum collective_kind kind) {
  wmpi_next_packet(MOST_EXCHANGES)->kind = kind;
  wmpi_tell_switch(invocation_of(to.handler, to.group), sizeof(struct collective_packet));
}

static struct collective_parent adopt(struct collective_parent* group) {
  const struct collective_parent place = *group;
  group->child++;
  return place;
}

// From the top down, since a group must know its parent's number. Each entry of `groups` has the place of the vertex's
// next child. If a switch has no room, all is undone.
static bool open_groups(const struct shape* shape, struct tree sizes, struct collective_parent* groups) {
  for (int v = shape->count - 1; v >= 0; v--) {
    const struct vertex* vertex = &shape->vertices[v];
    struct collective_plan plan = {.self = vertex->handler,
                                   .children = (uint16_t)vertex->children,
                                   .window = sizes.window,
                                   .chunk_bytes = sizes.chunk_bytes};
    if (vertex->parent != NO_VERTEX) {
      if (groups[vertex->parent].group == 0) wmpi_await_switches();
      if (groups[vertex->parent].group == 0) break;
      plan.parent = adopt(&groups[vertex->parent]);
    }
    groups[v] = (struct collective_parent){.handler = vertex->handler, .children = plan.children};
    struct collective_packet* packet = wmpi_next_packet(MOST_EXCHANGES);
    packet->kind = COLLECTIVE_OPEN;
    memcpy(packet->data, &plan, sizeof plan);
    wmpi_ask_switch(invocation_of(vertex->handler, packet->reply_queue), sizeof *packet + sizeof plan, &groups[v].group,
                    sizeof groups[v].group);
  }
  wmpi_await_switches();
  bool is_open = true;
  for (int v = 0; v < shape->count; v++) is_open &= groups[v].group != 0;
  for (int v = 0; !is_open && v < shape->count; v++) {
    if (groups[v].group != 0) tell(groups[v], COLLECTIVE_DISCARD);
  }
  return is_open;
}

static struct tree sizes_for(enum tree_kind kind, int most_children) {
  const uint32_t room = (weir_mtu() - sizeof(struct collective_packet)) / COLLECTIVE_GRANULE * COLLECTIVE_GRANULE;
  if (kind == SHORT_TREE)
    return (struct tree){.window = SHORT_WINDOW, .chunk_bytes = weir_min(room, SHORT_CHUNK_BYTES)};
  const uint32_t window = weir_min(LONG_TREE_BYTES / weir_mtu() / most_children, MOST_EXCHANGES);
  return (struct tree){.window = window > SHORT_WINDOW ? window : SHORT_WINDOW, .chunk_bytes = room};
}

// Fills in each rank's view of the tree, or leaves them all zero.
static void plan_tree(enum tree_kind kind, const struct weir_switch* leaves, int ranks, struct tree* views) {
  const struct shape shape = wmpi_shape_tree(leaves, ranks, fan_ins[kind]);
  struct collective_parent* groups = wmpi_allocate(shape.count * sizeof *groups);
  const struct tree sizes = sizes_for(kind, shape.fan_in);
  const bool is_open = shape.count != 0 && shape.fan_in <= UINT16_MAX && open_groups(&shape, sizes, groups);
  for (int rank = 0; is_open && rank < ranks; rank++) {
    views[rank] = sizes;
    views[rank].parent = adopt(&groups[shape.parent_of_rank[rank]]);
  }
  free(groups);
  free(shape.vertices);
  free(shape.parent_of_rank);
}

// A rank's exchanges end in order, so two of its threads in different collectives could block each other.
#define UNWILLING WEIR_ANY_NODE

static struct weir_switch own_leaf(void) {
  struct weir_switch leaf;
  if (wmpi_is_threaded) return (struct weir_switch){UNWILLING, false};
  return weir_switch_beside(weir_self(), 0, &leaf) ? leaf : (struct weir_switch){weir_self(), false};
}

static bool are_all_willing(const struct weir_switch* leaves, int ranks) {
  for (int rank = 0; rank < ranks; rank++) {
    if (leaves[rank].node == UNWILLING) return false;
  }
  return true;
}

static int open_tree(MPI_Comm comm, enum tree_kind kind, struct tree* tree) {
  wmpi_await_switches();  // so that the trees of freed communicators give their memory back first
  const int planned = comm->group->rank == 0 ? comm->group->size : 0;
  const struct weir_switch own = own_leaf();
  struct weir_switch leaf;
  memset(&leaf, 0, sizeof leaf);  // its padding is sent too
  leaf.node = own.node;
  leaf.is_active = own.is_active;
  struct weir_switch* leaves = wmpi_allocate(planned * sizeof *leaves);
  struct tree* views = wmpi_allocate(planned * sizeof *views);
  int error = wmpi_Gather(&leaf, sizeof leaf, MPI_BYTE, leaves, sizeof leaf, MPI_BYTE, 0, comm);
  if (error == MPI_SUCCESS && planned != 0 && are_all_willing(leaves, planned)) plan_tree(kind, leaves, planned, views);
  error = wmpi_Scatter(views, sizeof *tree, MPI_BYTE, tree, sizeof *tree, MPI_BYTE, 0, comm) ?: error;
  free(leaves);
  free(views);
  if (tree->window == 0) tree->window = 1;
  return error;
}

struct tree* wmpi_tree_of(MPI_Comm comm, enum tree_kind kind, int* error) {
  if (comm->offload == NULL) comm->offload = wmpi_allocate(sizeof *comm->offload);
  struct tree* tree = &comm->offload->trees[kind];
  if (tree->window == 0) *error = open_tree(comm, kind, tree);
  return tree->parent.group != 0 ? tree : NULL;
}

static void leave_trees(struct wmpi_afterwards* leaving) {
  struct wmpi_offload* offload = (struct wmpi_offload*)leaving;
  for (int kind = 0; kind < TREE_KINDS; kind++) {
    if (offload->trees[kind].parent.group != 0) tell(offload->trees[kind].parent, COLLECTIVE_LEAVE);
  }
  free(offload);
}

void wmpi_offload_release(MPI_Comm comm) {
  comm->offload->leaving.run = leave_trees;
  wmpi_when_answered(&comm->offload->leaving);
}
