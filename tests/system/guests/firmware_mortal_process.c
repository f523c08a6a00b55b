// firmware_mortal COUNT LENGTH GAP_US END_US
//
// Rank 0 puts message i to rank 1 at the time (i + 1) * GAP_US, while either node may be down or be rebooted. Each
// prints what it learns, until END_US: "sent", "unsent", "began", "got" or "broken", and the message's number. A rank
// 2, if there is one, first takes a stream of rank 1 for a long message.
#include "firmware_trials.h"

#define LOOK_EVERY_NS 5000

static uint8_t* landing;

static void report_until(uint64_t time) {
  for (;;) {
    ptl_event_t event;
    while (PtlEQGet(eq, &event) == PTL_OK) {
      const bool is_good = event.ni_fail_type == PTL_NI_OK;
      if (event.type == PTL_EVENT_PUT_END && is_good) CHECK(has_bytes(landing + event.offset, 0, 0, event.mlength));
      if (event.type == PTL_EVENT_PUT_START) printf("began %u\n", (unsigned)event.match_bits);
      if (event.type == PTL_EVENT_PUT_END) printf("%s %u\n", is_good ? "got" : "broken", (unsigned)event.match_bits);
      if (event.type == PTL_EVENT_SEND_END) printf("%s %u\n", is_good ? "sent" : "unsent", (unsigned)event.match_bits);
      fflush(stdout);
    }
    const uint64_t now = weir_time_ns();
    if (now >= time) return;
    weir_sleep_until(now + LOOK_EVERY_NS < time ? now + LOOK_EVERY_NS : time);
  }
}

int main(int argc, char** argv) {
  CHECK(argc == 5);
  const uint32_t count = atoi(argv[1]), length = atoi(argv[2]);
  const uint64_t gap = atoi(argv[3]) * 1000ULL;
  const uint32_t first = weir_time_ns() / gap;  // after a reboot, the earlier ones are past
  open_portals(2 * count);
  if (weir_process->rank == 0) {
    const ptl_handle_md_t md = bind_bytes(make_bytes(length), length, PTL_MD_EVENT_START_DISABLE);
    for (uint32_t i = first; i < count; i++) {
      report_until((i + 1) * gap);
      OK(PtlPut(md, PTL_NO_ACK_REQ, weir_id_of_rank(1), 0, 0, i, 0, 0));
    }
  } else if (weir_process->rank == 2) {
    static uint8_t ballast[200000];
    report_until(gap / 2);
    OK(PtlPut(bind_bytes(ballast, sizeof ballast, PTL_MD_EVENT_END_DISABLE), PTL_NO_ACK_REQ, weir_id_of_rank(1), 1, 0,
              0, 0, 0));
  } else {
    landing = malloc((size_t)count * length);
    expose(0, landing, (size_t)count * length, PTL_MD_OP_PUT);
  }
  report_until(atoi(argv[4]) * 1000ULL);
  return 0;
}
