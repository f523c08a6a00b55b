// firmware_records crowd|exited|reopened|parting
//
// Rank 0 makes twice as many gets as it has records for, from the other ranks in turn.
// crowd: their replies wait behind a long one from each rank. The metrics count how they end.
// exited: the other ranks exit just as they begin.
// reopened: as crowd, but rank 0 closes its interface after each eighth, and opens it when the replies have come.
// parting: as crowd, but rank 0 exits with the first few that found no record still in its mailbox.
// After exited and reopened, it prints how a get from itself ends.
#include "firmware_trials.h"

#define START_NS 1000000
#define OTHERS_END_NS 10000000000
#define QUIET_MS 1000

static uint8_t bytes[300000];

static void open_and_expose(void) {
  open_portals(1 << 15);
  expose(0, bytes, sizeof bytes,
         PTL_MD_OP_GET | PTL_MD_MANAGE_REMOTE | PTL_MD_EVENT_START_DISABLE | PTL_MD_EVENT_END_DISABLE);
}

// The first from each rank has `first_length` bytes.
static void make_gets(uint32_t count, uint32_t first_length) {
  const ptl_handle_md_t md = bind_bytes(bytes, sizeof bytes, PTL_MD_EVENT_START_DISABLE);
  const uint32_t others = weir_process->ranks - 1;
  CHECK(others != 0);
  for (uint32_t i = 0; i < count; i++)
    OK(PtlGetRegion(md, 0, i < others ? first_length : 0, weir_id_of_rank(1 + i % others), 0, 0, i, 0));
  add_to_metric("gets", count);
}

static void count_ends(void) {
  uint32_t ends[2] = {0};
  ptl_event_t event;
  int which;
  while (PtlEQPoll(&eq, 1, QUIET_MS, &event, &which) == PTL_OK) ends[event.ni_fail_type == PTL_NI_OK]++;
  add_to_metric("failed", ends[false]);
  add_to_metric("answered", ends[true]);
}

static void get_from_self(void) {
  ptl_event_t event;
  OK(PtlGet(bind_bytes(bytes, 8, PTL_MD_EVENT_START_DISABLE), weir_id_of_rank(0), 0, 0, 0, 0));
  OK(PtlEQWait(eq, &event));
  puts(event.ni_fail_type == PTL_NI_OK ? "ok" : "failed");
}

int main(int argc, char** argv) {
  CHECK(argc == 2);
  open_and_expose();
  const uint32_t records = limits.max_mes / 4;
  const bool others_exit = strcmp(argv[1], "exited") == 0;
  weir_sleep_until(START_NS);
  if (weir_process->rank != 0) {
    if (!others_exit) weir_sleep_until(OTHERS_END_NS);
  } else if (others_exit) {
    make_gets(2 * records, 0);
    get_from_self();
  } else if (strcmp(argv[1], "reopened") == 0) {
    for (int round = 0; round < 8; round++) {
      make_gets(records / 4, sizeof bytes);
      OK(PtlNIFini(ni));
      weir_sleep_until(weir_time_ns() + QUIET_MS * 1000000ULL);
      open_and_expose();
    }
    get_from_self();
  } else if (strcmp(argv[1], "parting") == 0) {
    make_gets(records + 8, sizeof bytes);
  } else {
    make_gets(2 * records, sizeof bytes);
    count_ends();
  }
  return 0;
}
