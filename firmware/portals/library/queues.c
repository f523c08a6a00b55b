// Event queues. The core writes them, and reading one involves neither the kernel nor the NIC.

#include "../../runtime/process/calls.h"
#include "library.h"

#define LARGEST_ORDER 24

struct ring {
  struct ring* next;  // among the free ones of its size
  _Alignas(64) volatile struct portals_event events[];
};

static struct queue {
  ptl_handle_eq_t handle;
  uint32_t read;  // the sequence number of the last event fetched
  uint32_t mask;
  struct ring* ring;
  ptl_eq_handler_t handler;
} queues[PORTALS_QUEUES];

static struct ring* free_rings[LARGEST_ORDER + 1];

static struct queue* find(ptl_handle_eq_t handle) {
  const uint32_t index = portals_index(handle);
  return index < PORTALS_QUEUES && handle != PTL_EQ_NONE && queues[index].handle == handle ? &queues[index] : NULL;
}

static struct ring* take_ring(unsigned order) {
  struct ring* ring = free_rings[order];
  if (ring != NULL) {
    free_rings[order] = ring->next;
    return ring;
  }
  return weir_reserve(sizeof *ring + (sizeof ring->events[0] << order));
}

// The core has stopped writing it.
static void release(struct queue* queue) {
  volatile struct portals_event* events = queue->ring->events;
  for (uint32_t i = 0; i <= queue->mask && (events[i].sequence != 0 || queue->read > queue->mask); ++i)
    events[i].sequence = 0;
  struct ring** list = &free_rings[__builtin_popcount(queue->mask)];
  queue->ring->next = *list;
  *list = queue->ring;
  queue->handle = PTL_EQ_NONE;
}

void forget_queues(void) {
  for (unsigned i = 0; i < PORTALS_QUEUES; ++i) {
    if (queues[i].handle != PTL_EQ_NONE) release(&queues[i]);
  }
}

void set_test(struct portals_command* command, ptl_handle_eq_t handle) {
  const struct queue* queue = find(handle);
  command->entry.test_queue = handle;
  command->entry.events_read = queue != NULL ? queue->read : 0;
}

int PtlEQAlloc(ptl_handle_ni_t ni, ptl_size_t count, ptl_eq_handler_t handler, ptl_handle_eq_t* eq) {
  int status = check_ni(ni);
  if (status != PTL_OK) return status;
  if (eq == NULL) return PTL_SEGV;
  if (count == 0) {
    *eq = PTL_EQ_NONE;
    return PTL_OK;
  }
  if (count > 1U << LARGEST_ORDER) return PTL_NO_SPACE;
  unsigned order = 0;
  while (1U << order < count) ++order;
  struct queue queue = {.mask = (1U << order) - 1, .ring = take_ring(order), .handler = handler};
  if (queue.ring == NULL) return PTL_NO_SPACE;

  const struct portals_command command = {.code = PORTALS_EQ_ALLOC,
                                          .queue = {physical(queue.ring->events), queue.mask + 1}};
  struct portals_result result;
  status = run_command(&command, &result);
  if (status != PTL_OK) {
    release(&queue);
    return status;
  }
  *eq = queue.handle = result.value[0];
  queues[portals_index(queue.handle)] = queue;
  return PTL_OK;
}

int PtlEQFree(ptl_handle_eq_t eq) {
  struct queue* queue = find(eq);
  if (queue == NULL) return library.inits == 0 ? PTL_NO_INIT : PTL_EQ_INVALID;
  struct portals_result result;
  const int status = run_command(&(struct portals_command){.code = PORTALS_EQ_FREE, .handle = eq}, &result);
  if (status == PTL_OK) release(queue);
  return status;
}

static const volatile struct portals_event* next_event(const struct queue* queue) {
  return &queue->ring->events[queue->read & queue->mask];
}

static bool is_new(const struct queue* queue, uint32_t sequence) { return (int32_t)(sequence - queue->read) > 0; }

static int fetch(struct queue* queue, ptl_event_t* event) {
  const volatile struct portals_event* from = next_event(queue);
  uint32_t sequence = from->sequence;
  if (!is_new(queue, sequence)) return PTL_EQ_EMPTY;
  // A full ring is overwritten, perhaps during the copy.
  for (uint32_t copied = ~sequence; copied != sequence; sequence = from->sequence) {
    copied = sequence;
    const uint32_t pointer[2] = {from->user_pointer[0], from->user_pointer[1]};
    event->type = from->kind;
    event->initiator = (ptl_process_id_t){from->initiator.nid, from->initiator.pid};
    event->uid = from->initiator.uid;
    event->jid = from->initiator.jid;
    event->pt_index = from->portal;
    event->match_bits = from->match_bits;
    event->rlength = from->requested;
    event->mlength = from->moved;
    event->offset = from->offset;
    event->md_handle = from->md;
    event->md = (ptl_md_t){start_of_md(from->start, from->options),
                           from->length,
                           from->threshold,
                           from->max_size,
                           from->options,
                           user_pointer(pointer),
                           queue->handle};
    event->hdr_data = from->data;
    event->link = from->link;
    event->ni_fail_type = from->failed;
  }
  const bool dropped = sequence != queue->read + 1;
  event->sequence = queue->read = sequence;
  if (queue->handler != NULL) queue->handler(event);
  return dropped ? PTL_EQ_DROPPED : PTL_OK;
}

int PtlEQGet(ptl_handle_eq_t eq, ptl_event_t* event) {
  struct queue* queue = find(eq);
  if (queue == NULL) return library.inits == 0 ? PTL_NO_INIT : PTL_EQ_INVALID;
  return event == NULL ? PTL_SEGV : fetch(queue, event);
}

int PtlEQWait(ptl_handle_eq_t eq, ptl_event_t* event) {
  for (;;) {
    const int status = PtlEQGet(eq, event);
    if (status != PTL_EQ_EMPTY) return status;
    const volatile uint32_t* word = &next_event(find(eq))->sequence;
    const uint32_t sequence = *word;
    if (!is_new(find(eq), sequence)) weir_wait_for_change(word, sequence);
  }
}

int PtlEQPoll(ptl_handle_eq_t* eqs, int count, ptl_time_t timeout, ptl_event_t* event, int* which) {
  if (library.inits == 0) return PTL_NO_INIT;
  if (eqs == NULL || event == NULL || which == NULL) return PTL_SEGV;
  if (count <= 0) return PTL_EQ_INVALID;
  for (int i = 0; i < count; ++i) {
    if (find(eqs[i]) == NULL) return PTL_EQ_INVALID;
  }
  const bool forever = timeout == PTL_TIME_FOREVER;
  const uint64_t deadline = forever ? NO_DEADLINE : read_cycles() + weir_process->clock_hertz / 1000 * timeout;
  for (bool reserved = false;;) {
    for (int i = 0; i < count; ++i) {
      const int status = fetch(&queues[portals_index(eqs[i])], event);
      if (status == PTL_EQ_EMPTY) continue;
      *which = i;
      return status;
    }
    if (!forever && read_cycles() >= deadline) return PTL_EQ_EMPTY;
    if (!forever || weir_process->waits_in_kernel) {
      system_call(CALL_WAIT, deadline, 0);
      continue;
    }
    // The queues are looked at once more between the two, or an event could slip past.
    if (reserved) {
      wait_for_write();
    } else {
      read_and_reserve((const uint32_t*)(uintptr_t)weir_process->doorbell);
    }
    reserved = !reserved;
  }
}
