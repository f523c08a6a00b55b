// Access control, the walk of a match list, and order.
#include "harness.h"

#define PUTS (PTL_MD_OP_PUT | QUIET)

static ptl_handle_md_t attach(ptl_handle_me_t me, int threshold) {
  ptl_handle_md_t md = 0;
  OK(PtlMDAttach(me, md_of(sink, 64, threshold, PUTS, served), PTL_RETAIN, &md));
  return md;
}

static void positions_decide_the_order(void) {
  ptl_handle_me_t me[5];
  ptl_handle_md_t md[5];
  OK(PtlMEAttach(ni, PORTAL, ANYONE, 0, 0, PTL_RETAIN, PTL_INS_AFTER, &me[2]));
  OK(PtlMEAttach(ni, PORTAL, ANYONE, 0, 0, PTL_RETAIN, PTL_INS_AFTER, &me[4]));
  OK(PtlMEAttach(ni, PORTAL, ANYONE, 0, 0, PTL_RETAIN, PTL_INS_BEFORE, &me[0]));
  OK(PtlMEInsert(me[2], ANYONE, 0, 0, PTL_RETAIN, PTL_INS_BEFORE, &me[1]));
  OK(PtlMEInsert(me[2], ANYONE, 0, 0, PTL_RETAIN, PTL_INS_AFTER, &me[3]));
  for (int i = 0; i < 5; ++i) md[i] = attach(me[i], 1);
  settle();
  for (int i = 0; i < 5; ++i) put(0, 1, 0);
  for (int i = 0; i < 5; ++i) CHECK(EXPECT(served, PUT_END).md_handle == md[i]);
}

static void each_refusal_passes_to_the_next_entry(void) {
  const ptl_match_bits_t bits = 0x8000000100000001;
  const ptl_process_id_t strangers[] = {
      {before.nid + 1, before.pid}, {before.nid, before.pid + 1}, {before.nid + 0x10000, PTL_PID_ANY}};
  ptl_handle_me_t me = 0;
  for (int i = 0; i < 3; ++i) {
    OK(PtlMEAttach(ni, PORTAL, strangers[i], bits, 0, PTL_RETAIN, PTL_INS_AFTER, &me));
    attach(me, INF);
  }
  post(bits ^ 1ULL << 63, md_of(sink, 64, INF, PUTS, served), PTL_RETAIN);
  OK(PtlMEAttach(ni, PORTAL, ANYONE, bits, 0, PTL_RETAIN, PTL_INS_AFTER, &me));  // with no MD
  post(bits, md_of(sink, 64, 0, PUTS, served), PTL_RETAIN);
  post(bits, md_of(sink, 64, INF, PTL_MD_OP_GET, served), PTL_RETAIN);
  post(bits, md_of(sink, 7, INF, PUTS, served), PTL_RETAIN);
  OK(PtlMEAttach(ni, PORTAL, before, bits ^ 0xff00000000, 0xff00000000, PTL_RETAIN, PTL_INS_AFTER, &me));
  const ptl_handle_md_t taker = attach(me, INF);
  post(bits, md_of(sink, 64, INF, PUTS, served), PTL_RETAIN);
  settle();
  put(bits, 8, 0);
  const ptl_event_t event = EXPECT(served, PUT_END);
  CHECK(event.md_handle == taker && event.match_bits == bits && drops() == 0);
}

static void what_nothing_takes_is_dropped_in_silence(void) {
  post(1, md_of(sink, sizeof sink, INF, PTL_MD_OP_PUT, served), PTL_RETAIN);
  const ptl_handle_md_t md = bind(md_of(sink, 40, INF, QUIET, mine), PTL_RETAIN);
  const uint32_t portals = (uint32_t)limits.max_pt_index + 1;
  settle();
  OK(PtlPut(md, PTL_ACK_REQ, next, PORTAL, 0, 2, 0, 0));
  OK(PtlPut(md, PTL_ACK_REQ, next, portals, 0, 1, 0, 0));
  OK(PtlPut(md, PTL_ACK_REQ, next, PORTAL + 256, 0, 1, 0, 0));
  OK(PtlPut(md, PTL_ACK_REQ, next, PORTAL, (uint32_t)limits.max_ac_index + 1, 1, 0, 0));
  OK(PtlPut(md, PTL_ACK_REQ, next, PORTAL, 256, 1, 0, 0));
  OK(PtlPut(md, PTL_ACK_REQ, (ptl_process_id_t){next.nid, next.pid + 256}, PORTAL, 0, 1, 0, 0));
  OK(PtlGet(md, next, PORTAL, 0, 1, 0));
  OK(PtlGetPut(md, md, next, PORTAL, 0, 1, 0, 0));  // which needs both options
  for (int i = 0; i < 7; ++i) EXPECT(mine, SEND_END);
  settle();
  CHECK(drops() == 7);  // a process that is not there counts nothing
}

static void access_control(void) {
  ptl_uid_t uid = 0;
  ptl_jid_t jid = 0;
  OK(PtlGetUid(ni, &uid));
  OK(PtlGetJid(ni, &jid));
  OK(PtlACEntry(ni, 1, (ptl_process_id_t){before.nid + 1, before.pid}, uid, jid, PORTAL));
  OK(PtlACEntry(ni, 2, (ptl_process_id_t){before.nid, before.pid + 1}, uid, jid, PORTAL));
  OK(PtlACEntry(ni, 3, before, uid + 1, jid, PORTAL));
  OK(PtlACEntry(ni, 4, before, uid, jid + 1, PORTAL));
  OK(PtlACEntry(ni, 5, before, uid, jid, PORTAL + 1));
  OK(PtlACEntry(ni, 6, before, uid, jid, PORTAL));
  OK(PtlACEntry(ni, 7, ANYONE, PTL_UID_ANY, PTL_JID_ANY, PTL_PT_INDEX_ANY));
  post(1, md_of(sink, 64, INF, PUTS, served), PTL_RETAIN);
  settle();
  for (uint32_t ac = 0; ac < 8; ++ac) OK(PtlPutRegion(silent, 0, 0, PTL_NO_ACK_REQ, next, PORTAL, ac, 1, 0, ac));
  CHECK(EXPECT(served, PUT_END).hdr_data == 0);
  CHECK(EXPECT(served, PUT_END).hdr_data == 6);
  CHECK(EXPECT(served, PUT_END).hdr_data == 7 && drops() == 5);
}

// More than a mailbox, the kernel or the firmware holds at once.
static void a_flood_matches_in_order(void) {
  enum { MESSAGES = 400 };
  static const size_t kSizes[] = {0, 700, 16, 17, 1, 64};
  post(1, md_of(sink, sizeof sink, INF, PTL_MD_OP_PUT | PTL_MD_EVENT_END_DISABLE, served), PTL_RETAIN);
  const ptl_handle_md_t md = bind(md_of(source, sizeof source, INF, QUIET, mine), PTL_RETAIN);
  settle();
  for (size_t i = 0; i < MESSAGES; ++i) OK(PtlPutRegion(md, i, kSizes[i % 6], PTL_ACK_REQ, next, PORTAL, 0, 1, 0, i));
  ptl_event_t event;
  for (size_t i = 0; i < 2 * MESSAGES; ++i) CHECK(PtlEQWait(mine, &event) == PTL_OK && event.ni_fail_type == PTL_NI_OK);
  settle();
  for (size_t i = 0, offset = 0; i < MESSAGES; offset += kSizes[i++ % 6]) {
    event = EXPECT(served, PUT_START);
    CHECK(event.hdr_data == i && event.offset == offset && holds(sink + offset, before, i, kSizes[i % 6]));
  }
}

// Each rank swaps its tokens into rank 0's cell. Atomic swaps lose none and double none.
static void swaps_are_atomic(void) {
  enum { SWAPS = 20 };
  static uint64_t cell[8], given[8], taken[8];
  post(1, md_of(cell, 64, INF, PTL_MD_OP_PUT | PTL_MD_OP_GET | PTL_MD_MANAGE_REMOTE, PTL_EQ_NONE), PTL_RETAIN);
  const ptl_handle_md_t from = bind(md_of(given, 64, INF, 0, PTL_EQ_NONE), PTL_RETAIN);
  const ptl_handle_md_t to = bind(md_of(taken, 64, INF, QUIET, mine), PTL_RETAIN);
  settle();
  uint64_t balance = 0;
  for (uint64_t i = 1; i <= SWAPS; ++i) {
    const uint64_t token = (weir_process->rank * SWAPS + i) * 0x9e3779b9;
    for (int word = 0; word < 8; ++word) given[word] = token;
    OK(PtlGetPut(to, from, weir_id_of_rank(0), PORTAL, 0, 1, 0, 0));
    EXPECT(mine, REPLY_END);
    CHECK(taken[0] == taken[7]);
    balance += token - taken[0];
  }
  settle();
  metric("swap_balance", balance - cell[0]);
}

void check_matching(void) {
  STEP(positions_decide_the_order);
  STEP(each_refusal_passes_to_the_next_entry);
  STEP(what_nothing_takes_is_dropped_in_silence);
  STEP(access_control);
  STEP(a_flood_matches_in_order);
  STEP(swaps_are_atomic);
}
