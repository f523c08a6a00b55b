// MPI's Barrier, Bcast, Reduce and Allreduce. A vector goes up a tree of switches in chunks, and its result comes down.
// Each packet is an invocation of its own, on any CPU, and none waits for another.
#include <weir/handler.h>

#include "group.h"

// Gives left op right, which is in `out` unless one of the two is the answer as it stands.
static struct collective_packet* merge(struct collective_packet* out, struct collective_packet* left,
                                       struct collective_packet* right) {
  if (left->vector_bytes != right->vector_bytes || left->operation != right->operation || left->type != right->type)
    weir_fail("the ranks of a communicator disagree on a collective call, or on its length, type or operation");
  const bool wants_data = left->wants_data | right->wants_data;
  if (left->operation != COLLECTIVE_PASS) {
    combiners[left->type][left->operation](out->data, left->data, right->data, left->length);
  } else if (left->length != right->length) {
    out = left->length != 0 ? left : right;
  }
  out->wants_data = wants_data;
  return out;
}

// The children are the leaves of a binary tree, which fixes the order of a sum whatever the order of arrival. Where two
// subtrees meet, the one that is ready first leaves its sum in memory, and the other takes both further. Gives the sum
// of all to the one that reaches the top, and null to the others.
static struct collective_packet* climb(struct group* group, struct collective_packet* arrived) {
  const uint32_t children = group->plan.children, child = arrived->child, slot = arrived->slot;
  struct branch* branches = branches_of(group, slot);
  struct collective_packet* ours = arrived;
  for (uint32_t span = 1; span < children; span *= 2) {
    const uint32_t meeting = (child & -span) | span;
    if (meeting >= children) continue;
    struct collective_packet* theirs = branches[meeting].waiting;
    if (theirs == NULL) {
      struct collective_packet* kept = ours == arrived ? copy_packet(place_of(group, slot, child), ours) : ours;
      theirs = atomic_exchange(&branches[meeting].waiting, kept);
      if (theirs == NULL) return NULL;
    }
    atomic_store_explicit(&branches[meeting].waiting, NULL, memory_order_relaxed);
    // The last sum goes into the arguments, from where it is sent with no copy.
    struct collective_packet* out = 2 * span >= children ? arrived : theirs;
    ours = child & span ? merge(out, theirs, ours) : merge(out, ours, theirs);
  }
  return ours;
}

static void take_part(struct group* group, struct collective_packet* part) {
  struct branch* branch = &branches_of(group, part->slot)[part->child];
  branch->node = weir_source();
  branch->queue = part->reply_queue;
  branch->handler = part->reply_handler;
  branch->wants_data = part->wants_data;

  struct collective_packet* sum = climb(group, part);
  if (sum == NULL) return;
  if (group->plan.parent.group == 0) {
    // Data in memory would be copied again for each child. Sent to this switch, it comes back in a buffer.
    sum->kind = sum == part ? COLLECTIVE_RESULT : COLLECTIVE_BOUNCE;
  } else {
    sum->child = group->plan.parent.child;
    sum->reply_queue = group->number;
    sum->reply_handler = group->plan.self.id;
  }
  pass_on(group, sum);
}

WEIR_HANDLER(collectives, struct collective_packet* packet, uint32_t length) {
  if (packet->kind == COLLECTIVE_OPEN) {
    const uint16_t number = open_group((const struct collective_plan*)packet->data);
    return weir_reply(&number, sizeof number);
  }
  struct group* group = group_numbered(weir_reply_queue());
  packet->length = (uint16_t)(length - sizeof *packet);
  switch (packet->kind) {
    case COLLECTIVE_PART:
      return take_part(group, packet);
    case COLLECTIVE_RESULT:
    case COLLECTIVE_BOUNCE:
      packet->kind = COLLECTIVE_RESULT;
      return pass_on(group, packet);
    case COLLECTIVE_LEAVE:
      if (atomic_fetch_sub(&group->children_left, 1) == 1) pass_on(group, packet);
      return;
    default:
      return close_group(group);
  }
}
