// A tree gathers neighbouring ranks under one switch, neighbouring switches under another, and so on, and uses each
// switch once. It takes the ranks' own switches, and then others near them. So it suits any topology.
#include <stdlib.h>
#include <string.h>

#include <weir/abi/active.h>

#include "switch.h"

// A switch that the tree might use.
struct site {
  struct weir_switch found;
  struct weir_lookup_reply lookup;  // its `handler` is above 0 while the site is free
};

// First the ranks' own switches, in the order of their IDs, and then the others from the nearest on.
struct sites {
  struct site* all;
  int own;
  int count;
  int usable;
  uint64_t is_listed[WEIR_MAX_NODES / 64];
};

// A rank or a vertex that has no parent yet.
struct orphan {
  int* parent;
  int first_site, last_site;  // of the ranks below it
};

static void list_site(struct sites* sites, struct weir_switch found) {
  uint64_t* word = &sites->is_listed[found.node / 64];
  if (*word >> found.node % 64 & 1) return;
  *word |= 1ULL << found.node % 64;
  if ((sites->count & (sites->count - 1)) == 0) {
    sites->all = realloc(sites->all, (2 * sites->count + 1) * sizeof *sites->all);
    if (sites->all == NULL) wmpi_fatal("MPI has no memory for a tree of switches");
  }
  sites->all[sites->count++] = (struct site){.found = found};
}

// Asks the kernels of all that were listed since `first`, at once.
static void find_handlers(struct sites* sites, int first) {
  for (struct site* site = sites->all + first; site != sites->all + sites->count; site++) {
    if (!site->found.is_active) continue;
    struct collective_packet* packet = wmpi_next_packet(MOST_EXCHANGES);
    const uint16_t queue = packet->reply_queue;
    memcpy(packet, COLLECTIVE_HANDLER, sizeof COLLECTIVE_HANDLER);
    wmpi_ask_switch(invocation_of((struct weir_handler){.node = site->found.node, .id = WEIR_LOOKUP_HANDLER}, queue),
                    strlen(COLLECTIVE_HANDLER), &site->lookup, sizeof site->lookup);
  }
  wmpi_await_switches();
  for (int s = first; s < sites->count; s++) sites->usable += sites->all[s].lookup.handler > 0;
}

static void explore(struct sites* sites, int wanted) {
  find_handlers(sites, 0);
  for (int from = 0; from < sites->count && sites->usable < wanted; from++) {
    const int known = sites->count;
    struct weir_switch found;
    for (uint32_t i = 0; weir_switch_beside(sites->all[from].found.node, i, &found); i++) list_site(sites, found);
    find_handlers(sites, known);
  }
}

// Takes the first free one of `count` sites, going round from the one at `start` among them.
static bool take_site(struct site* sites, int count, int start, struct weir_handler* handler) {
  for (int tried = 0; tried < count; tried++) {
    struct site* site = &sites[(start + tried) % count];
    if (site->lookup.handler <= 0) continue;
    *handler = (struct weir_handler){
        .node = site->found.node, .id = (uint8_t)site->lookup.handler, .cpus = (uint8_t)site->lookup.cpus};
    site->lookup.handler = 0;
    return true;
  }
  return false;
}

// Communicators start at different places among the other switches, and so spread over them.
static struct weir_handler place_vertex(const struct sites* sites, int first, int last) {
  struct weir_handler handler = {0};
  if (!take_site(sites->all + first, last + 1 - first, (last - first) / 2, &handler) &&
      !take_site(sites->all + sites->own, sites->count - sites->own, weir_self(), &handler))
    take_site(sites->all, sites->own, last, &handler);
  return handler;
}

// One that is left over at a level waits for the next.
static int vertices_for(int orphans, int fan_in) {
  int vertices = 0;
  for (; orphans > 1; orphans = (orphans + fan_in - 1) / fan_in) vertices += (orphans + fan_in - 2) / fan_in;
  return vertices;
}

static void join(struct shape* shape, const struct sites* sites, struct orphan* orphans, int count) {
  while (count > 1) {
    int next_count = 0;
    for (int first = 0; first < count; first += shape->fan_in) {
      const int children = weir_min(shape->fan_in, count - first);
      struct orphan joined = orphans[first];
      if (children > 1) {
        for (int child = first; child < first + children; child++) *orphans[child].parent = shape->count;
        struct vertex* vertex = &shape->vertices[shape->count++];
        joined = (struct orphan){&vertex->parent, joined.first_site, orphans[first + children - 1].last_site};
        *vertex = (struct vertex){place_vertex(sites, joined.first_site, joined.last_site), NO_VERTEX, children};
      }
      orphans[next_count++] = joined;
    }
    count = next_count;
  }
}

static int compare(const void* first, const void* second) {
  const uint64_t a = *(const uint64_t*)first, b = *(const uint64_t*)second;
  return (a > b) - (a < b);
}

struct shape wmpi_shape_tree(const struct weir_switch* leaves, int ranks, int fan_in) {
  struct shape shape = {.fan_in = weir_min(fan_in, ranks), .parent_of_rank = wmpi_allocate(ranks * sizeof(int))};
  struct sites* sites = wmpi_allocate(sizeof *sites);
  struct orphan* orphans = wmpi_allocate(ranks * sizeof *orphans);
  uint64_t* order = wmpi_allocate(ranks * sizeof *order);
  for (int rank = 0; rank < ranks; rank++) order[rank] = (uint64_t)leaves[rank].node << 32 | (uint32_t)rank;
  qsort(order, ranks, sizeof *order, compare);
  for (int i = 0; i < ranks; i++) {
    const uint32_t rank = (uint32_t)order[i];
    list_site(sites, leaves[rank]);
    orphans[i] = (struct orphan){&shape.parent_of_rank[rank], sites->count - 1, sites->count - 1};
  }
  sites->own = sites->count;

  explore(sites, vertices_for(ranks, shape.fan_in));
  if (sites->usable != 0) {
    while (vertices_for(ranks, shape.fan_in) > sites->usable) shape.fan_in++;
    shape.vertices = wmpi_allocate(vertices_for(ranks, shape.fan_in) * sizeof *shape.vertices);
    join(&shape, sites, orphans, ranks);
  }
  free(order);
  free(orphans);
  free(sites->all);
  free(sites);
  return shape;
}
