// The events of each operation, and the queues that hold them.
#include "harness.h"

#define COOKIE ((void*)0x1122334455667788)
#define BITS 0xfedcba9876543210
#define DATA 0xa1a2a3a4a5a6a7a8

static void check_at_target(const ptl_event_t* event, struct posted posted, ptl_size_t requested, ptl_size_t moved) {
  CHECK(same(event->initiator, before) && event->uid == weir_process->uid && event->jid == weir_process->jid);
  CHECK(event->pt_index == PORTAL && event->match_bits == BITS && event->md_handle == posted.md);
  CHECK(event->rlength == requested && event->mlength == moved && event->offset == 3);
  CHECK(event->md.user_ptr == COOKIE && event->md.eq_handle == served && event->md.max_size == 5);
}

static struct posted expose(void* start, ptl_size_t length, unsigned options) {
  ptl_md_t md = md_of(start, length, 1, options | PTL_MD_MANAGE_REMOTE | PTL_MD_TRUNCATE, served);
  md.user_ptr = COOKIE;
  md.max_size = 5;
  const struct posted posted = post(BITS, md, PTL_UNLINK);
  settle();
  return posted;
}

static ptl_event_t expect_pair(ptl_handle_eq_t queue, ptl_event_kind_t start, int line) {
  const ptl_event_t first = expect(queue, start, line);
  const ptl_event_t second = expect(queue, start + 1, line);
  check(first.link == second.link && second.sequence == first.sequence + 1 && first.mlength == second.mlength, line);
  return second;
}
#define EXPECT_PAIR(queue, kind) expect_pair(queue, PTL_EVENT_##kind##_START, __LINE__)

static const size_t kSizes[] = {1, 16, 17, 64, 65, 5000, 60000};

static void events_of_a_put(void) {
  for (size_t i = 0; i < sizeof kSizes / sizeof kSizes[0]; ++i) {
    const size_t size = kSizes[i];
    const struct posted posted = expose(sink, 3 + size - 1, PTL_MD_OP_PUT);
    const ptl_handle_md_t md = bind(md_of(source, sizeof source, 2, 0, mine), PTL_UNLINK);
    OK(PtlPutRegion(md, i, size, PTL_ACK_REQ, next, PORTAL, 0, BITS, 3, DATA));
    ptl_event_t event = EXPECT_PAIR(served, PUT);
    check_at_target(&event, posted, size, size - 1);
    CHECK(event.hdr_data == DATA && event.md.start == sink && event.md.threshold == 0);
    CHECK(holds(sink + 3, before, i, size - 1) && sink[3 + size - 1] == 0);
    CHECK(EXPECT(served, UNLINK).md.user_ptr == COOKIE);

    const ptl_seq_t link = EXPECT(mine, SEND_START).link;
    unsigned seen = 0;
    for (int either = 0; either < 2; ++either) {
      CHECK(PtlEQWait(mine, &event) == PTL_OK && event.ni_fail_type == PTL_NI_OK && event.md_handle == md);
      CHECK(event.hdr_data == DATA && event.rlength == size);
      CHECK(event.type == PTL_EVENT_ACK ? event.mlength == size - 1 && same(event.initiator, next)
                                        : event.link == link);
      seen |= 1U << event.type;
    }
    CHECK(seen == (1U << PTL_EVENT_ACK | 1U << PTL_EVENT_SEND_END) && EXPECT(mine, UNLINK).md_handle == md);
  }
}

static void events_of_a_get(void) {
  for (size_t i = 0; i < sizeof kSizes / sizeof kSizes[0]; ++i) {
    const size_t size = kSizes[i];
    const struct posted posted = expose(source, 3 + size, PTL_MD_OP_GET);
    const ptl_handle_md_t md = bind(md_of(sink, sizeof sink, 1, 0, mine), PTL_UNLINK);
    OK(PtlGetRegion(md, 9, size + 2, next, PORTAL, 0, BITS, 3));
    ptl_event_t event = EXPECT_PAIR(mine, REPLY);
    CHECK(event.mlength == size && event.rlength == size + 2 && event.match_bits == BITS);
    CHECK(holds(sink + 9, next, 3, size) && sink[8] == 0 && sink[9 + size] == 0);
    event = EXPECT_PAIR(served, GET);
    check_at_target(&event, posted, size + 2, size);
    EXPECT(mine, UNLINK);
    EXPECT(served, UNLINK);
  }
}

static void events_of_a_getput(void) {
  ptl_handle_eq_t sends = 0;
  OK(PtlEQAlloc(ni, 4, NULL, &sends));
  for (size_t size = 8; size <= 64; size += 56) {
    memcpy(sink + 3, source + 100, size);
    const struct posted posted = expose(sink, 100, PTL_MD_OP_PUT | PTL_MD_OP_GET);
    const ptl_handle_md_t to = bind(md_of(sink + 200, size, 1, 0, mine), PTL_RETAIN);
    const ptl_handle_md_t from = bind(md_of(source, size, 1, 0, sends), PTL_RETAIN);
    OK(PtlGetPut(to, from, next, PORTAL, 0, BITS, 3, DATA));
    CHECK(EXPECT_PAIR(sends, SEND).md_handle == from && EXPECT_PAIR(mine, REPLY).md_handle == to);
    const ptl_event_t event = EXPECT_PAIR(served, GETPUT);
    check_at_target(&event, posted, size, size);
    CHECK(event.hdr_data == DATA && holds(sink + 3, before, 0, size) && holds(sink + 200, next, 100, size));
    EXPECT(served, UNLINK);
  }
}

static void events_and_acks_can_be_turned_off(void) {
  post(1, md_of(sink, 8, 1, PTL_MD_OP_PUT | SILENT, served), PTL_UNLINK);
  post(2, md_of(sink, 8, 1, PTL_MD_OP_PUT | PTL_MD_ACK_DISABLE | PTL_MD_EVENT_END_DISABLE, served), PTL_UNLINK);
  const ptl_handle_md_t hushed = bind(md_of(source, 8, 2, SILENT, mine), PTL_UNLINK);
  const ptl_handle_md_t unanswered = bind(md_of(source, 8, 2, QUIET, mine), PTL_UNLINK);
  settle();
  OK(PtlPut(hushed, PTL_ACK_REQ, next, PORTAL, 0, 1, 0, 0));
  OK(PtlPut(unanswered, PTL_ACK_REQ, next, PORTAL, 0, 2, 0, 0));
  CHECK(EXPECT(served, PUT_START).match_bits == 2 && EXPECT(mine, SEND_END).md_handle == unanswered);
  EXPECT(served, UNLINK);
  settle();
  CHECK(PtlMDUnlink(hushed) == PTL_MD_INVALID && threshold_of(unanswered) == 1);
}

static int handled;
static void count_event(ptl_event_t* event) { handled += event->type == PTL_EVENT_PUT_END; }

static void a_full_queue_overwrites(void) {
  ptl_handle_eq_t queue = 1;
  ptl_event_t event;
  CHECK(PtlEQAlloc(ni, 0, NULL, &queue) == PTL_OK && queue == PTL_EQ_NONE && PtlEQGet(queue, &event) == PTL_EQ_INVALID);
  OK(PtlEQAlloc(ni, 3, count_event, &queue));  // holds 4
  post(1, md_of(sink, 64, INF, PTL_MD_OP_PUT | QUIET, queue), PTL_RETAIN);
  settle();
  for (int i = 0; i < 4; ++i) put(1, 1, 0);
  settle();
  CHECK(handled == 0);
  for (unsigned i = 0; i < 4; ++i) CHECK(EXPECT(queue, PUT_END).offset == i);
  settle();
  for (int i = 0; i < 6; ++i) put(1, 1, 0);
  settle();
  CHECK(PtlEQGet(queue, &event) == PTL_EQ_DROPPED && event.offset == 8);
  CHECK(EXPECT(queue, PUT_END).offset == 9 && is_empty(queue) && handled == 6);

  // Its successor has its memory, but neither its events nor its descriptors.
  ptl_handle_eq_t successor = 0;
  OK(PtlEQFree(queue));
  OK(PtlEQAlloc(ni, 4, NULL, &successor));
  settle();
  put(1, 1, 0);
  settle();
  CHECK(PtlEQGet(queue, &event) == PTL_EQ_INVALID && PtlEQFree(queue) == PTL_EQ_INVALID && is_empty(successor));
}

static void polling(void) {
  ptl_handle_eq_t queues[] = {mine, served, silent};
  ptl_event_t event;
  int which = -1;
  CHECK(PtlEQPoll(queues, 3, 0, &event, &which) == PTL_EQ_INVALID && PtlEQPoll(queues, 2, 0, &event, NULL) == PTL_SEGV);
  CHECK(PtlEQPoll(queues, 2, 0, &event, &which) == PTL_EQ_EMPTY);
  const uint64_t start = weir_time_ns();
  CHECK(PtlEQPoll(queues, 2, 3, &event, &which) == PTL_EQ_EMPTY);
  CHECK(weir_time_ns() - start >= 3000000 && weir_time_ns() - start < 3100000);

  post(1, md_of(sink, 64, INF, PTL_MD_OP_PUT | QUIET, served), PTL_RETAIN);
  post(2, md_of(sink, 64, INF, PTL_MD_OP_PUT | QUIET, mine), PTL_RETAIN);
  for (int forever = 0; forever < 2; ++forever) {
    settle();
    put(1, 1, 0);
    CHECK(PtlEQPoll(queues, 2, forever ? PTL_TIME_FOREVER : 1000, &event, &which) == PTL_OK && which == 1);
  }
  CHECK(weir_time_ns() - start < 10000000);
  settle();
  put(1, 1, 0);
  put(2, 1, 0);
  settle();
  for (int i = 0; i < 2; ++i) CHECK(PtlEQPoll(queues, 2, 0, &event, &which) == PTL_OK && which == i);
}

// The transfers go on, and end with no queue to tell.
static void ending_the_interface_during_transfers(void) {
  begin_step(NULL);
  post(1, md_of(sink, sizeof sink, 1, PTL_MD_OP_PUT, served), PTL_UNLINK);
  settle();
  put(1, sizeof sink, 0);
  EXPECT(served, PUT_START);
  OK(PtlNIFini(ni));
  PtlFini();
  begin_step(NULL);
  end_step();
}

void check_events(void) {
  STEP(events_of_a_put);
  STEP(events_of_a_get);
  STEP(events_of_a_getput);
  STEP(events_and_acks_can_be_turned_off);
  STEP(a_full_queue_overwrites);
  STEP(polling);
  ending_the_interface_during_transfers();
}
