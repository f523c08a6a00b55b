// Small programs for the tests of the kernel and of what Portals costs. The first argument names one.
#include <stdlib.h>

#include <weir/seastar/mailbox.h>

#include "harness.h"

#define RANK (weir_process->rank)
#define ECHO (PTL_MD_OP_PUT | PTL_MD_MANAGE_REMOTE | QUIET)

static long number;  // the second argument

// After `entries` that do not match, which are passed on each arrival.
static void ping_pong(size_t bytes, long entries) {
  enum { ROUNDS = 100 };
  begin_step(NULL);
  for (long i = 0; i < entries; ++i) post(2, md_of(sink, 8, 1, ECHO, served), PTL_RETAIN);
  post(1, md_of(sink, sizeof sink, INF, ECHO, served), PTL_RETAIN);
  weir_job_barrier();
  uint64_t start = 0;
  for (int round = -1; round < ROUNDS; ++round) {
    if (round == 0) start = weir_time_ns();
    if (RANK == 0) put(1, bytes, 0);
    EXPECT(served, PUT_END);
    if (RANK == 1) put(1, bytes, 0);
  }
  if (RANK == 0) metric("latency_ns", (weir_time_ns() - start) / (2 * ROUNDS));
}

static void latency(void) { ping_pong((size_t)number, 0); }
static void long_list(void) { ping_pong(0, number); }

static void call_times(void) {
  begin_step(NULL);
  ptl_md_t md = md_of(sink, 8, 1, ECHO, served);
  const struct posted base = post(1, md, PTL_RETAIN);
  struct posted posted;
  uint64_t times[4];
  for (int warm = 0; warm < 2; ++warm) {
    weir_sleep_until(weir_time_ns() + 50000);
    times[0] = weir_time_ns();
    OK(PtlPost(ni, base.me, ANYONE, 1, 0, PTL_UNLINK, PTL_INS_BEFORE, md, PTL_UNLINK, &posted.me, &posted.md, served));
    times[1] = weir_time_ns();
    OK(PtlMEInsert(base.me, ANYONE, 1, 0, PTL_UNLINK, PTL_INS_BEFORE, &posted.me));
    OK(PtlMDAttach(posted.me, md_of(sink, 8, 0, ECHO, served), PTL_UNLINK, &posted.md));
    OK(PtlMDUpdate(posted.md, NULL, &md, served));
    times[2] = weir_time_ns();
    put(2, 8, 0);
    times[3] = weir_time_ns();
  }
  metric("post_ns", times[1] - times[0]);
  metric("three_calls_ns", times[2] - times[1]);
  metric("put_ns", times[3] - times[2]);
}

// Each operation ends with a failure, and its descriptor unlinks.
static void unreachable(void) {
  if (RANK != 0) return;
  begin_step(NULL);
  for (int operation = 0; operation < 3; ++operation) {
    const ptl_handle_md_t md = bind(md_of(sink, 40, operation == 1 ? 1 : 2, QUIET, mine), PTL_UNLINK);
    if (operation == 0) OK(PtlPut(md, PTL_ACK_REQ, next, PORTAL, 0, 0, 0, 0));
    if (operation == 1) OK(PtlGet(md, next, PORTAL, 0, 0, 0));
    if (operation == 2) OK(PtlGetPut(md, md, next, PORTAL, 0, 0, 0, 0));
    ptl_event_t event;
    while (PtlEQWait(mine, &event) == PTL_OK && event.type != PTL_EVENT_UNLINK)
      metric(event.type == PTL_EVENT_SEND_END ? "failed_sends" : "failed_replies", event.ni_fail_type == PTL_NI_FAIL);
  }
}

// A message whose header is corrupt is sent again, so each operation has its events.
static void corruption(void) {
  begin_step(NULL);
  post(1, md_of(sink, 2000, INF, ECHO, served), PTL_RETAIN);
  post(2, md_of(source, 2000, INF, PTL_MD_OP_GET | PTL_MD_MANAGE_REMOTE, PTL_EQ_NONE), PTL_RETAIN);
  const ptl_handle_md_t from = bind(md_of(source, 2000, INF, PTL_MD_EVENT_END_DISABLE, mine), PTL_RETAIN);
  const ptl_handle_md_t to = bind(md_of(sink + 2000, 2000, INF, QUIET, mine), PTL_RETAIN);
  for (int round = 0; round < 20; ++round) {
    ptl_event_t event;
    weir_job_barrier();
    OK(PtlPut(from, PTL_ACK_REQ, next, PORTAL, 0, 1, 0, 0));
    EXPECT(mine, SEND_START);
    CHECK(PtlEQWait(served, &event) == PTL_OK && (event.ni_fail_type == PTL_NI_OK) == holds(sink, before, 0, 2000));
    metric("failed_puts", event.ni_fail_type);
    CHECK(PtlEQWait(mine, &event) == PTL_OK && event.type == PTL_EVENT_ACK);
    metric("failed_acks", event.ni_fail_type);
    OK(PtlGet(to, next, PORTAL, 0, 2, 0));
    CHECK(PtlEQWait(mine, &event) == PTL_OK && (event.ni_fail_type == PTL_NI_OK) == holds(sink + 2000, next, 0, 2000));
    metric("failed_replies", event.ni_fail_type);
  }
  weir_job_barrier();
}

// In its first life on node 1, one process exits and the other waits in the barrier. Node 0 comes only later.
static void reboot(void) {
  begin_step(NULL);
  if (RANK == 2 && weir_process->boots == 0) return;
  post(1, md_of(sink, 8, INF, ECHO, served), PTL_RETAIN);
  if (self.nid == 0) weir_sleep_until(5000000);
  weir_job_barrier();
  put(1, 8, 0);
  CHECK(same(EXPECT(served, PUT_END).initiator, before));
  metric("boots", weir_process->boots);
}

// Each computes for several slices, and then spins until it hears from the rank before. None ever waits.
static void slices(void) {
  static _Thread_local uint32_t own_rank = 77;
  static uint8_t* volatile stored_address = sink;
  CHECK(own_rank == 77 && stored_address == sink);
  own_rank = RANK;
  begin_step(NULL);
  post(1, md_of(sink, 8, INF, ECHO, served), PTL_RETAIN);
  weir_job_barrier();
  double sum = 0;
  for (int i = 0; i < 100000; ++i) sum += RANK + 0.5;
  CHECK(sum == 100000 * (RANK + 0.5) && own_rank == RANK);
  put(1, 8, 0);
  while (is_empty(served)) continue;
  metric("ranks", 1);
}

__attribute__((noipa)) static void touch(uintptr_t address) { *(volatile uint32_t*)address = 1; }

// The last rank writes what is not its own.
static void trespass(void) {
  begin_step(NULL);
  const uintptr_t addresses[] = {weir_process->end + 64,
                                 weir_process->start,
                                 weir_process->doorbell,
                                 WEIR_SEASTAR_SCRATCH_BASE + SEASTAR_MAILBOX_OFFSET(0),
                                 WEIR_SEASTAR_SCRATCH_BASE + SEASTAR_MAILBOX_OFFSET(1),
                                 WEIR_LAUNCHER_BASE};
  weir_job_barrier();
  if (RANK == weir_process->ranks - 1) touch(addresses[number]);
  metric("survivors", 1);
}

__attribute__((noipa)) static int recurse(int depth) {
  volatile int frame[1000];
  frame[0] = depth;
  return depth < 0 ? 0 : recurse(depth + 1) + frame[0];
}

static void overflow(void) { recurse(0); }

__attribute__((noipa)) static void wait_for_nothing(void) { CHECK(EXPECT(served, PUT_END).mlength == 0); }

static void deadlock(void) {
  begin_step(NULL);
  if (RANK == 1) weir_job_barrier();
  wait_for_nothing();
}

static void give_up(void) {
  if (RANK == 1) exit(7);
  deadlock();
}

static void environment(void) { metric("variable", (uint64_t)atol(getenv("NUMBER"))); }

int main(int argc, char** argv) {
#define TRIAL(name) {#name, name}
  static const struct {
    const char* name;
    void (*run)(void);
  } kTrials[] = {TRIAL(latency), TRIAL(long_list),   TRIAL(call_times), TRIAL(unreachable),
                 TRIAL(slices),  TRIAL(trespass),    TRIAL(overflow),   TRIAL(deadlock),
                 TRIAL(give_up), TRIAL(environment), TRIAL(corruption), TRIAL(reboot)};
  number = argc > 2 ? atol(argv[2]) : 0;
  for (size_t i = 0; i < sizeof kTrials / sizeof kTrials[0]; ++i) {
    if (strcmp(kTrials[i].name, argv[1]) != 0) continue;
    kTrials[i].run();
    return 0;
  }
  return 1;
}
