// Posts work to the adapter, and waits for it.
#include "queues.h"

#include "../requests.h"
#include "../services.h"

static void post(struct weir_request* request, struct weir_header header, uint32_t operation, const void* buffer,
                 uint32_t length) {
  *(struct weir_work*)&request->work =
      (struct weir_work){.header = header, .operation = operation, .buffer = address_of(buffer), .length = length};
  __asm__ volatile("fence w, o" : : "r"(buffer), "r"(request) : "memory");
  weir_ring_doorbell(request);
}

void weir_post_send(struct weir_request* request, struct weir_header header, const void* data, uint32_t length) {
  post(request, header, WEIR_WORK_SEND, data, length);
}

void weir_post_disk_request(weir_node storage, const struct weir_disk_request* request) {
  enum { SLOTS = 8 };
  static struct {
    struct weir_request send;
    struct weir_disk_request payload;
  } slots[SLOTS];
  static uint64_t posted;
  const size_t slot = posted % SLOTS;
  if (posted++ >= SLOTS) weir_wait(&slots[slot].send);
  slots[slot].payload = *request;
  weir_post_send(&slots[slot].send, disk_request_header(storage), &slots[slot].payload, sizeof *request);
}

uint16_t weir_fresh_queue(void) {
  static uint16_t next = WEIR_USER_QUEUES;
  if (next == WEIR_FIRST_COLLECTIVE_QUEUE) next = WEIR_USER_QUEUES;
  return next++;
}

bool weir_is_done(const struct weir_request* request) {
#ifdef WEIR_ON_LINUX
  if (request->work.outcome.status == WEIR_WORK_PENDING) weir_collect_outcomes();
#endif
  const bool done = request->work.outcome.status != WEIR_WORK_PENDING;
  WEIR_BARRIER();
  return done;
}

static struct weir_outcome outcome_of(const struct weir_request* request) {
  const volatile struct weir_work_outcome* outcome = &request->work.outcome;
  const uint32_t status = outcome->status;
  return (struct weir_outcome){outcome->length, outcome->source, (uint8_t)status == WEIR_WORK_MORE,
                               (status & WEIR_WORK_CONGESTED) != 0, status == WEIR_WORK_CANCELLED};
}

static size_t first_done(struct weir_request* const* requests, size_t count) {
  size_t index = 0;
  while (index < count && (requests[index] == NULL || !weir_is_done(requests[index]))) index++;
  return index;
}

size_t weir_wait_any(struct weir_request* const* requests, size_t count) {
  size_t index = 0;
  while ((index = first_done(requests, count)) == count) weir_await_completion(NULL);
  return index;
}

struct weir_outcome weir_wait(const struct weir_request* request) {
  while (!weir_is_done(request)) weir_await_completion(request);
  return outcome_of(request);
}

struct weir_outcome weir_poll(const struct weir_request* request) {
#ifdef WEIR_ON_LINUX
  while (!weir_is_done(request)) continue;
#endif
  for (;;) {
    uint32_t status = 0;
    __asm__ volatile("lr.w %0, (%1)" : "=r"(status) : "r"(&request->work.outcome.status) : "memory");
    if (status != WEIR_WORK_PENDING) return outcome_of(request);
    __asm__ volatile("wrs.nto");
  }
}

size_t weir_wait_any_until(struct weir_request* const* requests, size_t count, uint64_t deadline_ns) {
  size_t index = 0;
  while ((index = first_done(requests, count)) == count && weir_now() < deadline_ns)
    weir_await_completion_until(deadline_ns);
  return index;
}

bool weir_wait_until(const struct weir_request* request, uint64_t deadline_ns) {
  return weir_wait_any_until((struct weir_request* const*)&request, 1, deadline_ns) == 0;
}

bool weir_cancel(struct weir_request* request) {
  if (weir_is_done(request) || (uint8_t)request->work.operation != WEIR_WORK_RECEIVE) return false;
  struct weir_request cancel;
  post(&cancel, request->work.header, WEIR_WORK_CANCEL, request, sizeof *request);
  weir_wait(&cancel);
  return request->work.outcome.status == WEIR_WORK_CANCELLED;
}

void weir_register_memory(uint32_t region, void* memory, uint32_t length, uint32_t rights) {
  struct weir_request request;
  const struct weir_header header = {.serial = (uint8_t)rights,
                                     .tag = (uint16_t)weir_min(region, (uint32_t)UINT16_MAX)};
  post(&request, header, WEIR_WORK_REGISTER, memory, length);
  weir_wait(&request);
}

static bool sends_reliably;

void weir_set_reliable(bool is_reliable) { sends_reliably = is_reliable; }

uint32_t weir_marks_for(uint16_t queue) { return sends_reliably || queue >= WEIR_USER_QUEUES ? 0 : WEIR_DATAGRAM; }

void weir_send_start(struct weir_request* request, weir_node to, uint16_t queue, const void* data, uint32_t length) {
  struct weir_header header = message_header(to, queue);
  header.address = weir_marks_for(queue);
  weir_post_send(request, header, data, length);
}

void weir_send(weir_node to, uint16_t queue, const void* data, uint32_t length) {
  struct weir_request request;
  weir_send_start(&request, to, queue, data, length);
  weir_wait(&request);
}

void weir_receive_start(struct weir_request* request, weir_node from, uint16_t queue, void* buffer, uint32_t capacity) {
  post(request, (struct weir_header){.source = from, .tag = queue}, WEIR_WORK_RECEIVE, buffer, capacity);
}

struct weir_outcome weir_receive(weir_node from, uint16_t queue, void* buffer, uint32_t capacity) {
  struct weir_request request;
  weir_receive_start(&request, from, queue, buffer, capacity);
  return weir_wait(&request);
}

bool weir_receive_until(weir_node from, uint16_t queue, void* buffer, uint32_t capacity, uint64_t deadline_ns,
                        struct weir_outcome* outcome) {
  struct weir_request request;
  weir_receive_start(&request, from, queue, buffer, capacity);
  if (!weir_wait_until(&request, deadline_ns)) weir_cancel(&request);
  const struct weir_outcome result = weir_wait(&request);
  if (outcome != NULL) *outcome = result;
  return !result.cancelled;
}
