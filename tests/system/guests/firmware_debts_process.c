// firmware_debts requests [AGAIN_US] | barrier LAST_US
//
// requests: at 10 ms rank 0 starts a long get from rank 1, and behind it a get, a getput and a put with an ack, whose
// answers must wait for the first. Before that, it sends more requests that get no answer than it has records for.
// At AGAIN_US it makes four more. It prints the ends of them all.
// barrier: the ranks enter a barrier on the NICs, the last one at LAST_US or, if that is 0, never. They print
// whether it failed.
#include <weir/seastar/collectives.h>

#include "firmware_trials.h"

enum { OPEN, SILENT, EMPTY };  // portals
#define UNANSWERED 900

static uint8_t bytes[1 << 20];

static void wait_for_ends(void) {
  ptl_event_t event;
  int which;
  while (PtlEQPoll(&eq, 1, 10, &event, &which) == PTL_OK) {
    if (event.type == PTL_EVENT_REPLY_END || event.type == PTL_EVENT_ACK)
      printf("%u %s\n", (unsigned)event.match_bits, event.ni_fail_type == PTL_NI_OK ? "ok" : "failed");
  }
}

static void make_four(ptl_handle_md_t md, ptl_handle_md_t word, ptl_match_bits_t first) {
  const ptl_process_id_t other = weir_id_of_rank(1);
  OK(PtlGet(md, other, OPEN, 0, first, 0));
  OK(PtlGet(word, other, OPEN, 0, first + 1, 0));
  OK(PtlGetPut(word, word, other, OPEN, 0, first + 2, 0, 0));
  OK(PtlPut(word, PTL_ACK_REQ, other, OPEN, 0, first + 3, 0, 0));
}

static void make_requests(uint64_t again_us) {
  const ptl_process_id_t other = weir_id_of_rank(1);
  const ptl_handle_md_t md = bind_bytes(bytes, sizeof bytes, PTL_MD_EVENT_START_DISABLE);
  const ptl_handle_md_t word = bind_bytes(bytes, 8, PTL_MD_EVENT_START_DISABLE);
  weir_sleep_until(100000);
  for (uint32_t i = 0; i < UNANSWERED; i++) OK(PtlPut(word, PTL_ACK_REQ, other, i % 2 ? SILENT : EMPTY, 0, 9, 0, 0));
  weir_sleep_until(10000000);
  make_four(md, word, 0);
  weir_sleep_until(again_us * 1000);
  if (again_us != 0) make_four(md, word, 4);
  wait_for_ends();
}

static void enter_barrier(uint64_t last_us) {
  const bool is_last = weir_process->rank == weir_process->ranks - 1;
  if (is_last && last_us == 0) return;
  weir_sleep_until(is_last ? last_us * 1000 : 100000);
  printf("%u %s\n", (unsigned)weir_process->rank, seastar_barrier() == 0 ? "ok" : "failed");
}

int main(int argc, char** argv) {
  CHECK(argc >= 2);
  open_portals(2 * UNANSWERED);
  const bool is_barrier = strcmp(argv[1], "barrier") == 0;
  if (is_barrier && weir_process->boots != 0) {
    weir_sleep_until(20000000);
  } else if (is_barrier) {
    enter_barrier(atoll(argv[2]));
  } else if (weir_process->rank == 0) {
    make_requests(argc > 2 ? atoll(argv[2]) : 0);
  } else {
    expose(OPEN, bytes, sizeof bytes, PTL_MD_OP_PUT | PTL_MD_OP_GET | PTL_MD_MANAGE_REMOTE);
    expose(SILENT, bytes, 0, PTL_MD_OP_PUT | PTL_MD_TRUNCATE | PTL_MD_ACK_DISABLE);
    weir_sleep_until(20000000);
  }
  return 0;
}
