// A reduction on active switches, as the hosts see it. The tree is the hosts' routes to one switch at the top.
#include <stdlib.h>

#include "reduction.h"

enum { PLAN_QUEUE = MOST_PIECES };

struct branch {
  bool has_parent;
  weir_node parent;
  uint32_t child_count;
  weir_node* children;  // in the order of their hosts
  struct span wanted;
};

static bool is_host(const struct group* group, weir_node node) { return (uint32_t)(node - group->first) < group->size; }

// Halfway between the first host and the last.
static weir_node find_root(const struct group* group) {
  const weir_node last = group_node(group, group->size - 1);
  uint32_t hops = 0;
  for (weir_node node = group->first; node != last; node = weir_next_hop(node, last)) hops++;
  weir_node root = group->first;
  for (uint32_t hop = 0; hop < hops / 2; hop++) root = weir_next_hop(root, last);
  return root;
}

static void add_child(struct branch* branch, weir_node child) {
  branch->children = realloc(branch->children, (branch->child_count + 1) * sizeof child);
  if (branch->children == NULL) weir_fail("reduce: the host is out of memory");
  branch->children[branch->child_count++] = child;
}

// `tree` is indexed by node, and starts out zero.
static void learn_tree(const struct reduction* reduction, weir_node root, struct branch* tree) {
  for (uint32_t rank = 0; rank < reduction->group.size; rank++) {
    const struct span wanted = wanted_by(reduction, rank);
    for (weir_node node = group_node(&reduction->group, rank); node != root; node = tree[node].parent) {
      struct branch* branch = &tree[node];
      if (!branch->has_parent) {
        branch->has_parent = true;
        branch->parent = weir_next_hop(node, root);
        branch->wanted = wanted;
        add_child(&tree[branch->parent], node);
      }
      if (wanted.end > branch->wanted.end) branch->wanted.end = wanted.end;
    }
  }
}

static struct target parent_of(const struct reduction* reduction, const struct branch* branch, weir_node node) {
  if (branch->has_parent) return (struct target){.handler = job_handler(branch->parent, "reduce_combine")};
  if (reduction->kind == KIND_ONE) return (struct target){.handler = {.node = reduction->group.first}};
  return (struct target){.handler = job_handler(node, "reduce_spread")};
}

static void send_plan(const struct reduction* reduction, const struct branch* tree, weir_node node) {
  const struct branch* branch = &tree[node];
  const struct switch_plan plan = {reduction->operation, parent_of(reduction, branch, node)};
  struct weir_call call = {.handler = job_handler(node, "reduce_plan"),
                           .reply_queue = PLAN_QUEUE,
                           .stream_length = branch->child_count * sizeof(struct target)};
  struct target* children = job_allocate(call.stream_length);
  for (uint32_t i = 0; i < branch->child_count; i++) {
    const weir_node child = branch->children[i];
    children[i] = (struct target){{.node = child}, tree[child].wanted};
    if (!is_host(&reduction->group, child)) children[i].handler = job_handler(child, "reduce_spread");
  }
  weir_invoke(&call, &plan, sizeof plan);
  weir_stream_write(&call, 0, children, (uint32_t)call.stream_length);
  weir_receive(node, PLAN_QUEUE, NULL, 0);
}

void prepare_switches(struct reduction* reduction) {
  const struct group* group = &reduction->group;
  reduction->leaf = job_handler(weir_next_hop(weir_self(), group_node(group, group->rank + 1)), "reduce_combine");
  if (group->rank != 0) return;
  static struct branch tree[WEIR_ANY_NODE];
  learn_tree(reduction, find_root(group), tree);
  for (weir_node node = 0; node < WEIR_ANY_NODE; node++) {
    if (tree[node].child_count != 0) send_plan(reduction, tree, node);
  }
}

void reduce_on_switches(struct reduction* reduction) {
  struct weir_request requests[2 * MOST_PIECES];
  struct weir_request* next = requests;
  const uint32_t mtu = weir_mtu();
  const uint32_t pieces = (sizeof reduction->vector + mtu - 1) / mtu;
  for (uint32_t piece = 0; piece < pieces; piece++) {
    const struct span span = piece_span(piece, mtu);
    struct weir_call call = {.handler = reduction->leaf,
                             .reply_queue = (uint16_t)piece,
                             .placement = WEIR_ON_CPU,
                             .cpu = piece_cpu(piece, reduction->leaf)};
    weir_invoke_start(next++, &call, reduction->vector + span.begin, bytes_in(span));
  }
  const struct span wanted = wanted_by(reduction, reduction->group.rank);
  for (uint32_t piece = 0; piece < pieces; piece++) {
    const struct span part = overlap(piece_span(piece, mtu), wanted);
    if (part.begin == part.end) continue;
    weir_receive_start(next++, WEIR_ANY_NODE, (uint16_t)piece, reduction->result + (part.begin - wanted.begin),
                       bytes_in(part));
  }
  for (const struct weir_request* request = requests; request != next; request++) weir_poll(request);
}
