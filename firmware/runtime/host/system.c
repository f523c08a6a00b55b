// Start-up, and what the C library needs.
#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

#include <weir/abi/boot.h>
#include <weir/host.h>

#include "../console.h"
#include "../libc/posix.h"
#include "../services.h"
#include "timer.h"

_Static_assert(WEIR_SERVICES_BOOT_RECORD == 8, "start.S");

const struct weir_image_stamp weir_image_stamp = {WEIR_ABI_VERSION, WEIR_IMAGE_HOST};

// NOLINTBEGIN(bugprone-reserved-identifier): picolibc and the link script have these names.
extern char __heap_start[];
void __libc_init_array(void);
// NOLINTEND(bugprone-reserved-identifier)
int main(int argc, char** argv);

static const struct weir_host_boot* boot;

// A locked PMP entry binds machine mode too, so a stack that overflows traps before it reaches the heap.
static void guard_stack(void) {
  const uintptr_t locked_range = 0x88;
  __asm__ volatile("csrw pmpaddr0, %0; csrw pmpaddr1, %1; csrw pmpcfg0, %2"
                   :
                   : "r"((uintptr_t)boot->guard >> 2), "r"((uintptr_t)boot->stack_limit >> 2), "r"(locked_range << 8));
}

_Noreturn void weir_start(const struct weir_host_boot* record) {
  boot = record;
  guard_stack();
  __libc_init_array();
  exit(main((int)boot->argc, (char**)(uintptr_t)boot->argv));
}

void _exit(int code) {
  for (;;) call_service(&(struct weir_service_call){.service = WEIR_SERVICE_EXIT, .value = (uint64_t)code});
}

REPLACEABLE void* sbrk(ptrdiff_t bytes) {
  static char* end = __heap_start;
  if (bytes > (char*)(uintptr_t)boot->heap_end - end || bytes < __heap_start - end) {
    errno = ENOMEM;
    return (void*)-1;
  }
  end += bytes;
  return end - bytes;
}

void weir_console_put(char character, bool is_error) { put_on_console(character, is_error); }

weir_node weir_self(void) { return (weir_node)boot->node; }

uint32_t weir_service(const struct weir_service_call* call) { return call_service(call); }

uint64_t weir_time_ns(void) {
  const uint64_t billion = 1000000000;
  uint64_t cycles = 0;
  __asm__ volatile("csrr %0, mcycle" : "=r"(cycles));
  return (uint64_t)((unsigned __int128)cycles * billion / boot->clock_hertz);
}

uint64_t weir_ticks_covering(uint64_t nanoseconds) {
  const uint64_t billion = 1000000000;
  const unsigned __int128 ticks = ((unsigned __int128)nanoseconds * boot->timer_hertz + billion - 1) / billion;
  return ticks > UINT64_MAX ? UINT64_MAX : (uint64_t)ticks;
}

ALSO_FOR_LIBC(sbrk);
