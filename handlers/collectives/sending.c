// A handler that waits to send keeps its buffer. If all the buffers of two switches were held by handlers that send to
// each other, neither could take a packet in. So only half of them may be; the others park their packets in memory, for
// those to send. The switch then always takes in what comes.
#include <weir/handler.h>

#include "group.h"

static atomic_uint senders;
static _Atomic(struct parked*) parked_packets;

static void send_down(struct group* group, const struct collective_packet* result) {
  const uint32_t length = result->length;
  // Once the last child has its result, the group may close.
  const struct branch *branch = branches_of(group, result->slot), *end = branch + group->plan.children;
  for (; branch != end; branch++) {
    const uint32_t wanted = branch->wants_data ? length : 0;
    if (branch->handler == 0) {
      weir_send(branch->node, branch->queue, result->data, wanted);
    } else {
      const struct weir_handler child = {.node = branch->node, .id = branch->handler};
      weir_invoke_with_queue(child, WEIR_ANY_CPU, branch->queue, result, sizeof *result + wanted);
    }
  }
}

static void send(struct group* group, const struct collective_packet* packet) {
  const uint32_t kind = packet->kind, bytes = sizeof *packet + packet->length;
  const struct collective_parent* parent = &group->plan.parent;
  if (kind == COLLECTIVE_RESULT) return send_down(group, packet);
  if (kind == COLLECTIVE_BOUNCE)
    weir_invoke_with_queue(group->plan.self, WEIR_ANY_CPU, group->number, packet, bytes);
  else if (parent->group != 0)
    weir_invoke_with_queue(parent->handler, collective_cpu(parent, group->plan.chunk_bytes, packet), parent->group,
                           packet, bytes);
  if (kind == COLLECTIVE_LEAVE) close_group(group);
}

static bool become_sender(void) {
  const uint32_t most = weir_most_invocations() / 2;
  unsigned present = senders;
  while (present < most && !atomic_compare_exchange_weak(&senders, &present, present + 1)) continue;
  return present < most;
}

static void park(struct group* group, const struct collective_packet* packet) {
  struct parked* parked = parking_of(group, packet->slot);
  copy_packet(parked->packet, packet);
  parked->group = group;
  parked->next = parked_packets;
  while (!atomic_compare_exchange_weak(&parked_packets, &parked->next, parked)) continue;
}

void pass_on(struct group* group, const struct collective_packet* packet) {
  if (become_sender()) {
    send(group, packet);
    senders--;
  } else {
    park(group, packet);
  }
  while (parked_packets != NULL && become_sender()) {
    for (struct parked *parked = atomic_exchange(&parked_packets, NULL), *next = NULL; parked != NULL; parked = next) {
      next = parked->next;
      send(parked->group, (const struct collective_packet*)parked->packet);
    }
    senders--;
  }
}
