// How a process reaches the channel adapter, for <weir/host.h>.
#include <stdio.h>
#include <unistd.h>

#include <weir/process.h>

#include "../host/queues.h"
#include "calls.h"

_Noreturn void weir_fail(const char* message) {
  fflush(stdout);
  fprintf(stderr, "%s\n", message);
  fflush(stderr);
  _exit(1);
}

weir_node weir_self(void) { return weir_process->node_id; }

uint32_t weir_mtu(void) { return weir_process->mtu; }

void weir_ring_doorbell(struct weir_request* request) {
  if (weir_mtu() == 0)
    weir_fail("this SeaStar reaches only other SeaStars; has_adapter=true gives it a channel adapter");
  // Queues and the names of streams belong to the node.
  if (weir_id_of_rank(weir_process->rank).pid != 0) weir_fail("only a node's first rank can use <weir/host.h>");
  request->work.operation |= WEIR_WORK_QUIET;
  if (system_call(CALL_POST, (uintptr_t)request, 0) == CALL_REFUSED)
    weir_fail("a request names memory or a queue that is not this rank's");
}

void weir_await_completion(const struct weir_request* request) {
  if (weir_process->ranks_per_node > 1) {
    weir_yield();
  } else if (request != NULL) {
    weir_poll(request);
  }
}

// A rank's requests raise no interrupt, so it can only poll.
void weir_await_completion_until(uint64_t deadline_ns) {
  (void)deadline_ns;
  weir_yield();
}

void weir_charge_disk_request(uint32_t length) { system_call(CALL_CHARGE_DISK, length, 0); }
