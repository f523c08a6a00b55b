#include "harness.h"

enum { SETTLE_PORTAL = 9 };

ptl_handle_ni_t ni;
ptl_ni_limits_t limits;
ptl_handle_eq_t mine, served;
ptl_process_id_t self, next, before;
uint8_t source[1 << 16];
uint8_t sink[1 << 16];
ptl_handle_md_t silent;

static ptl_handle_eq_t settled;
static ptl_handle_md_t settler;

__attribute__((noipa)) void check(bool holds, int line) {
  if (!holds) _exit(line);
}

void metric(const char* name, uint64_t amount) {
  weir_service(
      &(struct weir_service_call){.service = WEIR_SERVICE_METRIC, .name = (uint32_t)(uintptr_t)name, .value = amount});
}

bool same(ptl_process_id_t one, ptl_process_id_t other) { return one.nid == other.nid && one.pid == other.pid; }

static uint8_t byte_of(uint32_t rank, size_t index) { return (uint8_t)(1 + (index * 7 + rank * 13) % 251); }

bool holds(const uint8_t* bytes, ptl_process_id_t owner, size_t offset, size_t length) {
  for (size_t i = 0; i < length; ++i) {
    if (bytes[i] != byte_of(weir_rank_of_id(owner), offset + i)) return false;
  }
  return true;
}

ptl_md_t md_of(void* start, ptl_size_t length, int threshold, unsigned options, ptl_handle_eq_t queue) {
  return (ptl_md_t){.start = start, .length = length, .threshold = threshold, .options = options, .eq_handle = queue};
}

struct posted post(ptl_match_bits_t bits, ptl_md_t md, ptl_unlink_t unlink) {
  struct posted posted;
  OK(PtlMEAttach(ni, PORTAL, ANYONE, bits, 0, unlink, PTL_INS_AFTER, &posted.me));
  OK(PtlMDAttach(posted.me, md, unlink, &posted.md));
  return posted;
}

ptl_handle_md_t bind(ptl_md_t md, ptl_unlink_t unlink) {
  ptl_handle_md_t handle = 0;
  OK(PtlMDBind(ni, md, unlink, &handle));
  return handle;
}

void put(ptl_match_bits_t bits, ptl_size_t length, ptl_size_t remote_offset) {
  OK(PtlPutRegion(silent, 0, length, PTL_NO_ACK_REQ, next, PORTAL, 0, bits, remote_offset, 0));
}

ptl_event_t expect(ptl_handle_eq_t queue, ptl_event_kind_t kind, int line) {
  ptl_event_t event;
  check(PtlEQWait(queue, &event) == PTL_OK && event.type == kind && event.ni_fail_type == PTL_NI_OK, line);
  return event;
}

bool is_empty(ptl_handle_eq_t queue) {
  ptl_event_t event;
  return PtlEQGet(queue, &event) == PTL_EQ_EMPTY;
}

int threshold_of(ptl_handle_md_t md) {
  ptl_md_t old;
  OK(PtlMDUpdate(md, &old, NULL, PTL_EQ_NONE));
  return old.threshold;
}

ptl_sr_value_t drops(void) {
  ptl_sr_value_t count = 0;
  OK(PtlNIStatus(ni, PTL_SR_DROP_COUNT, &count));
  return count;
}

// A get that is too long for one packet, so that neither it nor its reply passes what went before.
void settle(void) {
  weir_job_barrier();
  OK(PtlGet(settler, next, SETTLE_PORTAL, 0, 0, 0));
  EXPECT(settled, REPLY_END);
  weir_sleep_until(weir_time_ns() + 20000);
  weir_job_barrier();
}

void begin_step(ptl_ni_limits_t* desired) {
  static uint8_t scrap[64];
  const uint32_t rank = weir_process->rank;
  self = weir_id_of_rank(rank);
  next = weir_id_of_rank((rank + 1) % weir_process->ranks);
  before = weir_id_of_rank((rank + weir_process->ranks - 1) % weir_process->ranks);
  if (source[0] == 0) {
    for (size_t i = 0; i < sizeof source; ++i) source[i] = byte_of(rank, i);
  }
  memset(sink, 0, sizeof sink);

  int interfaces = 0;
  ptl_handle_me_t me = 0;
  ptl_handle_md_t md = 0;
  OK(PtlInit(&interfaces));
  OK(PtlNIInit(PTL_IFACE_DEFAULT, PTL_PID_ANY, desired, &limits, &ni));
  OK(PtlEQAlloc(ni, 1024, PTL_EQ_HANDLER_NONE, &mine));
  OK(PtlEQAlloc(ni, 1024, PTL_EQ_HANDLER_NONE, &served));
  OK(PtlEQAlloc(ni, 2, PTL_EQ_HANDLER_NONE, &settled));
  silent = bind(md_of(source, sizeof source, INF, 0, PTL_EQ_NONE), PTL_RETAIN);
  settler = bind(md_of(scrap, sizeof scrap, INF, QUIET, settled), PTL_RETAIN);
  OK(PtlMEAttach(ni, SETTLE_PORTAL, ANYONE, 0, 0, PTL_RETAIN, PTL_INS_AFTER, &me));
  OK(PtlMDAttach(me, md_of(source, 64, INF, PTL_MD_OP_GET | PTL_MD_MANAGE_REMOTE, PTL_EQ_NONE), PTL_RETAIN, &md));
}

void end_step(void) {
  settle();
  CHECK(is_empty(mine) && is_empty(served));
  OK(PtlNIFini(ni));
  PtlFini();
  if (weir_process->rank == 0) metric("steps", 1);
}
