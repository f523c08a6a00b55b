// With MPI_THREAD_MULTIPLE, one thread at a time is in the library, and it lets the others in while it waits.
#pragma once

#include <sys/single_threaded.h>

#include "core.h"

extern bool wmpi_is_threaded;

// A thread may take the lock again, as it does when a callback calls MPI.
void wmpi_lock(void);
void wmpi_unlock(void);
// Whether a wait must not keep the lock.
static inline bool wmpi_has_other_threads(void) { return wmpi_is_threaded && !__libc_single_threaded; }
// Lets other threads into the library, and other processes onto the core.
void wmpi_pause(void);
// The same, until the process has had an event.
void wmpi_sleep(void);
// For a change that a thread may be waiting for, and that no event has brought.
void wmpi_wake_threads(void);

static inline bool wmpi_enter(void) {
  if (__builtin_expect(!wmpi_is_threaded, 1)) return false;
  wmpi_lock();
  return true;
}

static inline void wmpi_leave(bool is_locked) {
  if (__builtin_expect(is_locked, 0)) wmpi_unlock();
}
