#include "threads.h"

#include <sched.h>
#include <stdatomic.h>

#include <weir/process.h>

bool wmpi_is_threaded;

// Threads take turns in the order in which they came, so one that polls cannot keep the others out.
static atomic_uint tickets, turn;
static void* _Atomic owner;
static int depth;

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

void wmpi_pause(void) {
  if (!wmpi_has_other_threads()) {
    weir_yield();
    return;
  }
  const int our_depth = depth;
  depth = 1;
  wmpi_unlock();
  sched_yield();
  wmpi_lock();
  depth = our_depth;
}
