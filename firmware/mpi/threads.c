#include "threads.h"

#include <sched.h>
#include <stdatomic.h>

#include <weir/process.h>

#include "../runtime/process/calls.h"
#include "messages/network.h"

bool wmpi_is_threaded;

// Threads take turns in the order in which they came, so one that polls cannot keep the others out.
static atomic_uint tickets, turn;
static void* _Atomic owner;
static int depth, sleepers;

void wmpi_lock(void) {
  if (owner != __builtin_thread_pointer()) {
    for (const unsigned ticket = tickets++; turn != ticket;) sched_yield();
    owner = __builtin_thread_pointer();
  }
  depth++;
}

void wmpi_unlock(void) {
  if (--depth != 0) return;
  owner = NULL;
  turn++;
}

static int let_go(void) {
  const int our_depth = depth;
  depth = 1;
  wmpi_unlock();
  return our_depth;
}

static void take_back(int our_depth) {
  wmpi_lock();
  depth = our_depth;
}

void wmpi_pause(void) {
  if (!wmpi_has_other_threads()) {
    weir_yield();
    return;
  }
  const int our_depth = let_go();
  sched_yield();
  take_back(our_depth);
}

// The kernel remembers for each thread whether an event has come since it last woke, so none can slip past.
void wmpi_sleep(void) {
  sleepers++;
  const int our_depth = let_go();
  system_call(CALL_WAIT, NO_DEADLINE, 0);
  take_back(our_depth);
  sleepers--;
}

void wmpi_wake_threads(void) {
  if (sleepers != 0) wmpi_notify(weir_id_of_rank(weir_process->rank), NOTICE_WAKE, 0);
}
