// Initialisation, identity, limits, and the return code for each wrong argument.
#include <portals/portals3.h>

#include "harness.h"

_Static_assert(PTL_OK == 0 && PTL_MD_NO_UPDATE == 11 && PTL_UNKNOWN_ERROR == 24 && PTL_EVENT_UNLINK == 11, "");
_Static_assert(PTL_RETAIN == 0 && PTL_NOACK_REQ == PTL_NO_ACK_REQ && PTL_MD_EVENT_END_DISABLE == 0x100, "");

static void nothing_works_before_init(void) {
  uint32_t out = 0;
  int interfaces = 0;
  ptl_event_t event;
  CHECK(PtlNIInit(PTL_IFACE_DEFAULT, PTL_PID_ANY, NULL, NULL, &out) == PTL_NO_INIT);
  CHECK(PtlEQAlloc(0, 8, NULL, &out) == PTL_NO_INIT && PtlEQGet(0, &event) == PTL_NO_INIT);
  CHECK(PtlEQPoll(&out, 1, 0, &event, &interfaces) == PTL_NO_INIT && PtlEQFree(0) == PTL_NO_INIT);
  CHECK(PtlMEUnlink(0) == PTL_NO_INIT && PtlMDUnlink(0) == PTL_NO_INIT && PtlNIFini(0) == PTL_NO_INIT);
  CHECK(PtlPut(0, PTL_ACK_REQ, ANYONE, 0, 0, 0, 0, 0) == PTL_NO_INIT);
  CHECK(PtlInit(NULL) == PTL_SEGV && PtlInit(&interfaces) == PTL_OK && interfaces == 1);
  CHECK(PtlGetUid(0, &out) == PTL_NI_INVALID);
  CHECK(PtlNIInit(7, PTL_PID_ANY, NULL, NULL, &out) == PTL_IFACE_INVALID);
  CHECK(PtlNIInit(PTL_IFACE_DEFAULT, 999, NULL, NULL, &out) == PTL_PID_INVALID);
  CHECK(PtlNIInit(PTL_IFACE_DEFAULT, PTL_PID_ANY, NULL, NULL, NULL) == PTL_SEGV);
  PtlFini();
  CHECK(PtlGetUid(0, &out) == PTL_NO_INIT);
}

static void identity_and_names(void) {
  ptl_process_id_t id;
  uint32_t out = 0;
  unsigned long distance = 9;
  ptl_sr_value_t value = 0;
  CHECK(PtlGetId(ni, &id) == PTL_OK && same(id, self));
  CHECK(PtlGetId(ni + 1, &id) == PTL_NI_INVALID && PtlGetId(ni, NULL) == PTL_SEGV);
  CHECK(PtlNIDist(ni, self, &distance) == PTL_OK && distance == 0);
  CHECK(PtlNIDist(ni, next, &distance) == PTL_OK && (distance > 1) == (next.nid != self.nid));
  CHECK(PtlNIDist(ni, (ptl_process_id_t){weir_process->nodes, 0}, &distance) == PTL_PROCESS_INVALID);
  CHECK(PtlNIStatus(ni, 1, &value) == PTL_SR_INDEX_INVALID && drops() == 0);
  CHECK(PtlNIHandle(silent, &out) == PTL_OK && out == ni && PtlNIHandle(mine, &out) == PTL_OK);
  CHECK(PtlNIHandle(PTL_INVALID_HANDLE, &out) == PTL_HANDLE_INVALID);
  CHECK(PtlNIInit(PTL_IFACE_DEFAULT, self.pid, NULL, NULL, &out) == PTL_OK && out == ni);
  OK(PtlNIFini(ni));  // only the second of the two
  CHECK(threshold_of(silent) == INF);
  CHECK(strcmp(PtlErrorStr(PTL_PT_FULL), "PTL_PT_FULL") == 0 && PtlErrorStr(1000) != NULL);
  CHECK(strcmp(PtlEventKindStr(PTL_EVENT_ACK), "PTL_EVENT_ACK") == 0);
  CHECK(strcmp(PtlNIFailStr(ni, PTL_NI_FAIL), "PTL_NI_FAIL") == 0);
}

static void wrong_arguments(void) {
  static const uint8_t kConstant[64] = {1};
  uint32_t out = 0;
  const uint32_t last_portal = (uint32_t)limits.max_pt_index;
  const ptl_md_t md = md_of(sink, 8, INF, PTL_MD_OP_PUT, served);
  const struct posted posted = post(1, md, PTL_RETAIN);
  OK(PtlMEAttach(ni, last_portal, ANYONE, 0, 0, PTL_RETAIN, PTL_INS_AFTER, &out));
  CHECK(PtlMEAttach(ni, last_portal + 1, ANYONE, 0, 0, PTL_RETAIN, PTL_INS_AFTER, &out) == PTL_PT_INDEX_INVALID);
  CHECK(PtlMEAttach(ni, 0, ANYONE, 0, 0, PTL_RETAIN, PTL_INS_AFTER, NULL) == PTL_SEGV);
  CHECK(PtlMEInsert(posted.md, ANYONE, 0, 0, PTL_RETAIN, PTL_INS_AFTER, &out) == PTL_ME_INVALID);
  CHECK(PtlMDAttach(posted.me, md, PTL_RETAIN, &out) == PTL_ME_IN_USE);
  CHECK(PtlMDUnlink(posted.me) == PTL_MD_INVALID && PtlEQFree(posted.me) == PTL_EQ_INVALID);
  CHECK(PtlACEntry(ni, (uint32_t)limits.max_ac_index + 1, ANYONE, 0, 0, 0) == PTL_AC_INDEX_INVALID);
  CHECK(PtlACEntry(ni, 0, ANYONE, 0, 0, last_portal + 1) == PTL_PT_INDEX_INVALID);

  CHECK(PtlMDBind(ni, md_of(sink, 8, 1, 0, posted.me), PTL_RETAIN, &out) == PTL_EQ_INVALID);
  CHECK(PtlMDBind(ni, md_of(NULL, 8, 1, 0, mine), PTL_RETAIN, &out) == PTL_MD_ILLEGAL);
  CHECK(PtlMDBind(ni, md_of(sink, (1ULL << 32) + 8, 1, 0, mine), PTL_RETAIN, &out) == PTL_MD_ILLEGAL);
  CHECK(PtlMDBind(ni, md_of((void*)((uintptr_t)sink + (1ULL << 32)), 8, 1, 0, mine), PTL_RETAIN, &out) ==
        PTL_MD_ILLEGAL);
  CHECK(PtlMDBind(ni, md_of((void*)kConstant, 8, 1, PTL_MD_OP_PUT, mine), PTL_RETAIN, &out) == PTL_MD_ILLEGAL);
  OK(PtlMDBind(ni, md_of(NULL, 0, 1, 0, mine), PTL_RETAIN, &out));

  const ptl_handle_md_t constant = bind(md_of((void*)kConstant, 8, INF, 0, mine), PTL_RETAIN);
  CHECK(PtlGet(constant, next, PORTAL, 0, 1, 0) == PTL_MD_ILLEGAL);
  CHECK(PtlPutRegion(constant, 4, 5, PTL_NO_ACK_REQ, next, PORTAL, 0, 1, 0, 0) == PTL_MD_ILLEGAL);
  CHECK(PtlPutRegion(constant, 4, UINT64_MAX - 1, PTL_NO_ACK_REQ, next, PORTAL, 0, 1, 0, 0) == PTL_MD_ILLEGAL);
  CHECK(PtlPut(constant, PTL_NO_ACK_REQ, (ptl_process_id_t){weir_process->nodes, 0}, 0, 0, 0, 0, 0) ==
        PTL_PROCESS_INVALID);
  CHECK(PtlPut(constant, PTL_NO_ACK_REQ, ANYONE, 0, 0, 0, 0, 0) == PTL_PROCESS_INVALID);
  const ptl_handle_md_t large = bind(md_of(sink, (ptl_size_t)limits.max_getput_md + 1, INF, 0, mine), PTL_RETAIN);
  CHECK(PtlGetPut(large, large, next, PORTAL, 0, 1, 0, 0) == PTL_MD_ILLEGAL);

  OK(PtlMDUnlink(constant));
  CHECK(bind(md_of(source, 8, INF, 0, mine), PTL_RETAIN) != constant);  // in the same place
  CHECK(PtlPut(constant, PTL_NO_ACK_REQ, next, PORTAL, 0, 1, 0, 0) == PTL_MD_INVALID);
  CHECK(PtlMDUnlink(constant) == PTL_MD_INVALID && PtlMDUpdate(constant, NULL, NULL, PTL_EQ_NONE) == PTL_MD_INVALID);
}

static void attach_any_takes_each_empty_portal(void) {
  uint64_t taken = 0;
  ptl_pt_index_t portal = 0;
  ptl_handle_me_t me = 0;
  int status = PTL_OK;
  while ((status = PtlMEAttachAny(ni, &portal, ANYONE, 0, 0, PTL_RETAIN, &me)) == PTL_OK) taken |= 1ULL << portal;
  CHECK(status == PTL_PT_FULL && __builtin_popcountll(taken) == limits.max_pt_index);  // the harness has one
  OK(PtlMEUnlink(me));
  ptl_pt_index_t again = 0;
  CHECK(PtlMEAttachAny(ni, &again, ANYONE, 0, 0, PTL_RETAIN, &me) == PTL_OK && again == portal);
}

// The harness has 1 entry, 3 descriptors and 3 queues.
static void pools_run_out(void) {
  begin_step(&(ptl_ni_limits_t){.max_mes = 5, .max_mds = 4, .max_eqs = 4, .max_me_list = 2});
  CHECK(limits.max_mes == 5 && limits.max_mds == 4 && limits.max_eqs == 4 && limits.max_me_list == 2);
  uint32_t out = 0;
  const ptl_md_t md = md_of(sink, 8, 1, PTL_MD_OP_PUT, served);
  const struct posted posted = post(0, md, PTL_UNLINK);
  CHECK(PtlMDBind(ni, md, PTL_RETAIN, &out) == PTL_NO_SPACE);
  CHECK(PtlPost(ni, posted.me, ANYONE, 0, 0, PTL_RETAIN, PTL_INS_AFTER, md, PTL_RETAIN, &out, &out, PTL_EQ_NONE) ==
        PTL_NO_SPACE);
  OK(PtlMEInsert(posted.me, ANYONE, 0, 0, PTL_RETAIN, PTL_INS_AFTER, &out));  // so the post left no entry
  CHECK(PtlMEInsert(posted.me, ANYONE, 0, 0, PTL_RETAIN, PTL_INS_AFTER, &out) == PTL_ME_LIST_TOO_LONG);
  for (int i = 0; i < 2; ++i) OK(PtlMEAttach(ni, 0, ANYONE, 0, 0, PTL_RETAIN, PTL_INS_AFTER, &out));
  CHECK(PtlMEAttach(ni, 1, ANYONE, 0, 0, PTL_RETAIN, PTL_INS_AFTER, &out) == PTL_NO_SPACE);
  OK(PtlEQAlloc(ni, 1, NULL, &out));
  CHECK(PtlEQAlloc(ni, 1, NULL, &out) == PTL_NO_SPACE);
  end_step();

  const ptl_handle_ni_t old_ni = ni;
  begin_step(NULL);
  CHECK(PtlGetUid(old_ni, &out) == PTL_NI_INVALID && PtlMEUnlink(posted.me) == PTL_ME_INVALID);
  CHECK(PtlMDUnlink(posted.md) == PTL_MD_INVALID);
  if (weir_process->rank == 0) metric("max_mes", (uint64_t)limits.max_mes);
  end_step();
}

void check_calls(void) {
  nothing_works_before_init();
  STEP(identity_and_names);
  STEP(wrong_arguments);
  STEP(attach_any_takes_each_empty_portal);
  pools_run_out();
}
