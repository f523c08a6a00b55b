// Event queues, and the events with which an operation begins and ends.
#include "core.h"

#define NO_EVENTS (PTL_MD_EVENT_START_DISABLE | PTL_MD_EVENT_END_DISABLE)

int eq_alloc(struct portals_interface* ni, const struct portals_command* command, struct portals_result* result) {
  const uint32_t ring = command->queue.ring;
  const uint32_t count = command->queue.count;
  if (count == 0 || (count & (count - 1)) != 0 || count > UINT32_MAX / sizeof(struct portals_event) || ring % 8 != 0 ||
      !portals_owns(ni, ring, count * sizeof(struct portals_event), true)) {
    return PTL_SEGV;
  }
  if (pool_is_full(&ni->queues)) return PTL_NO_SPACE;
  struct queue* queue = (struct queue*)pool_handle(&ni->queues, pool_take(&ni->queues));
  *queue = (struct queue){.handle = queue->handle, .ring = ring, .mask = count - 1};
  result->value[0] = queue->handle;
  return PTL_OK;
}

int eq_free(struct portals_interface* ni, const struct portals_command* command, struct portals_result* result) {
  (void)result;
  if (queue_find(ni, command->handle) == NULL) return PTL_EQ_INVALID;
  pool_give_back(&ni->queues, (uint16_t)portals_index(command->handle));
  return PTL_OK;
}

int eq_test(const struct portals_interface* ni, const struct portals_command* command) {
  if (command->entry.test_queue == PTL_EQ_NONE) return PTL_OK;
  const struct queue* queue = queue_find(ni, command->entry.test_queue);
  if (queue == NULL) return PTL_EQ_INVALID;
  return queue->posted != command->entry.events_read || queue->owed != 0 ? PTL_MD_NO_UPDATE : PTL_OK;
}

// Adds what the MD says.
static inline void post(struct portals_interface* ni, struct queue* queue, const struct descriptor* md,
                        struct portals_event* event) {
  event->user_pointer[0] = md->is.user_pointer[0];
  event->user_pointer[1] = md->is.user_pointer[1];
  event->start = md->is.start;
  event->length = md->is.length;
  event->threshold = md->is.threshold;
  event->max_size = md->is.max_size;
  event->options = md->options;
  event->md = md->handle;
  const uint32_t address = queue->ring + (queue->posted & queue->mask) * (uint32_t)sizeof *event;
  event->sequence = ++queue->posted;
  portals_write_words(address, (const uint32_t*)event, sizeof *event / 4);
  portals_ring_doorbell(ni);
}

void post_unlink(struct portals_interface* ni, uint16_t md) {
  const unsigned options = md_at(ni, md)->options;
  if ((options & NO_EVENTS) == NO_EVENTS || (options & PTL_MD_EVENT_UNLINK_DISABLE)) return;
  struct queue* queue = queue_find(ni, md_at(ni, md)->is.queue);
  if (queue != NULL) post(ni, queue, md_at(ni, md), &(struct portals_event){.kind = PTL_EVENT_UNLINK});
}

static void post_about(struct portals_interface* ni, struct queue* queue, const struct portals_transfer* transfer,
                       unsigned kind, bool failed) {
  const struct portals_header* header = &transfer->header;
  struct portals_event event;
  event.match_bits = header->match_bits;
  event.data = transfer->role == SERVES_GET || transfer->role == TAKES_REPLY ? 0 : header->data;
  event.requested = header->requested;
  event.moved = transfer->role == TAKES_ACK ? header->moved : transfer->length;
  event.offset = transfer->offset;
  event.initiator = transfer->initiator;
  event.kind = (uint8_t)kind;
  event.failed = failed;
  event.portal = header->portal;
  event.link = transfer->link;
  post(ni, queue, md_at(ni, transfer->md), &event);
}

// The queue for the operation's last event, if it has one.
static struct queue* queue_for_end(const struct portals_interface* ni, const struct descriptor* md, unsigned role) {
  const unsigned off = role == TAKES_ACK ? NO_EVENTS : PTL_MD_EVENT_END_DISABLE;
  return (md->options & off) == off ? NULL : queue_find(ni, md->is.queue);
}

void operation_begin(struct portals_interface* ni, struct portals_transfer* transfer) {
  struct descriptor* md = md_at(ni, transfer->md);
  md_count(md);
  ++md->transfers;
  transfer->initiator = transfer->header.source;
  transfer->link = ++ni->links;
  transfer->address = md->is.start + transfer->offset;
  transfer->scattered = md->iovecs != NO_INDEX && transfer->length != 0;

  struct queue* queue = queue_for_end(ni, md, transfer->role);
  if (queue != NULL) ++queue->owed;
  if (transfer->role == TAKES_ACK || (md->options & PTL_MD_EVENT_START_DISABLE)) return;
  if (queue == NULL) queue = queue_find(ni, md->is.queue);
  if (queue != NULL) post_about(ni, queue, transfer, transfer->role, false);
}

void operation_end(struct portals_interface* ni, struct portals_transfer* transfer, bool succeeded) {
  struct descriptor* md = md_at(ni, transfer->md);
  struct queue* queue = queue_for_end(ni, md, transfer->role);
  if (queue != NULL) {
    --queue->owed;
    post_about(ni, queue, transfer, transfer->role + (transfer->role != TAKES_ACK), !succeeded);
  }
  transfer->role = NO_ROLE;
  // Whichever transfer ends last unlinks the MD, and not the one that spent it.
  if (--md->transfers != 0 || !(md->orphan || (md->spent && md->unlinks))) return;
  post_unlink(ni, transfer->md);
  md_free(ni, transfer->md);
}

void operation_fail(struct portals_interface* ni, struct portals_transfer* transfer, enum role role, uint32_t md) {
  transfer->role = role;
  transfer->md = (uint16_t)portals_index(md);
  transfer->length = 0;
  operation_begin(ni, transfer);
  operation_end(ni, transfer, false);
}
