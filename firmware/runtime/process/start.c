// A process's start and end, its heap, and its system calls.
#include <errno.h>
#include <picotls.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <weir/abi/boot.h>
#include <weir/process.h>

#include "../libc/posix.h"
#include "calls.h"

const struct weir_image_stamp weir_image_stamp = {WEIR_ABI_VERSION, WEIR_IMAGE_PROCESS};
const struct weir_process* weir_process;

// NOLINTBEGIN(bugprone-reserved-identifier): picolibc and the link script have these names.
extern char __tls_base[];
void __libc_init_array(void);
int main(int argc, char** argv, char** environment);

// The kernel has set the stack pointer.
__attribute__((section(".text.start"))) _Noreturn void _start(const struct weir_process* record) {
  weir_process = record;
  _set_tls(__tls_base);
  weir_posix_environ = (char**)(uintptr_t)record->environment;
  __libc_init_array();
  exit(main((int)record->argc, (char**)(uintptr_t)record->argv, weir_posix_environ));
}
// NOLINTEND(bugprone-reserved-identifier)

void _exit(int code) {
  for (;;) system_call(CALL_EXIT, (uint64_t)code, 0);
}

bool weir_new_heap_is_zero(void) { return true; }

// What it gives is zero, as on Linux. The kernel opens the heap in steps, so that a wild access beyond it faults.
REPLACEABLE void* sbrk(ptrdiff_t bytes) {
  enum { STEP = 1 << 20 };
  static ptrdiff_t used;
  static ptrdiff_t opened;
  char* heap = (char*)(uintptr_t)weir_process->heap;
  const ptrdiff_t room = weir_process->heap_end - weir_process->heap;
  if (bytes > room - used || bytes < -used) {
    errno = ENOMEM;
    return (void*)-1;
  }
  used += bytes;
  if (bytes < 0) memset(heap + used, 0, (size_t)-bytes);
  if (used > opened) {
    opened = room - used > STEP ? (used + STEP) & -STEP : room;
    system_call(CALL_GROW, (uintptr_t)(heap + opened), 0);
  }
  return heap + used - bytes;
}

#define BILLION 1000000000U

uint64_t weir_time_ns(void) {
  const uint64_t cycles = read_cycles();
  const uint64_t hertz = weir_process->clock_hertz;
  return cycles / hertz * BILLION + cycles % hertz * BILLION / hertz;
}

void weir_sleep_until(uint64_t time_ns) {
  const uint64_t hertz = weir_process->clock_hertz;
  const uint64_t deadline = time_ns / BILLION * hertz + (time_ns % BILLION * hertz + BILLION - 1) / BILLION;
  while (read_cycles() < deadline) system_call(CALL_WAIT, deadline, 0);
}

void weir_yield(void) {
  if (weir_process->ranks_per_node > 1) system_call(CALL_YIELD, 0, 0);
}

void weir_job_barrier(void) {
  for (bool arriving = true; !system_call(CALL_BARRIER, arriving, 0); arriving = false)
    system_call(CALL_WAIT, NO_DEADLINE, 0);
}

uint32_t weir_service(const struct weir_service_call* call) {
  return (uint32_t)system_call(CALL_SERVICE, (uintptr_t)call, 0);
}

void weir_wait_for_change(const volatile uint32_t* word, uint32_t value) {
  while (read_and_reserve(word) == value) {
    if (!weir_process->waits_in_kernel) {
      wait_for_write();
    } else {
      system_call(CALL_WAIT, NO_DEADLINE, 0);
    }
  }
}

ALSO_FOR_LIBC(sbrk);
