// What every program from `weir mpicc` has beside glibc. It calls nothing by a name that ISO C leaves to programs.
#include <elf.h>
#include <limits.h>
#include <malloc.h>
#include <sys/mman.h>
#include <sys/syscall.h>

#include <weir/abi/boot.h>
#include <weir/process.h>

#include "calls.h"

// A note survives `strip`.
__attribute__((section(".note.weir"), used, aligned(4))) static const struct {
  Elf64_Nhdr header;
  char owner[8];
  struct weir_image_stamp stamp;
} note = {{sizeof WEIR_NOTE_OWNER, sizeof note.stamp, 1}, WEIR_NOTE_OWNER, {WEIR_ABI_VERSION, WEIR_IMAGE_PROCESS}};

const struct weir_process* weir_process;

// NOLINTBEGIN(bugprone-reserved-identifier): glibc's own names.
unsigned long __getauxval(unsigned long type);
int __libc_mallopt(int parameter, int value);

// As other MPI libraries do, this keeps the heap from being given back and cleared again and again. Each further arena
// would take 64 MiB of physical memory.
static void start(void) {
  weir_process = (const struct weir_process*)__getauxval(WEIR_AT_PROCESS);
  __libc_mallopt(M_TRIM_THRESHOLD, INT_MAX);
  __libc_mallopt(M_MMAP_THRESHOLD, 32 << 20);
  __libc_mallopt(M_ARENA_MAX, 1);
}
// NOLINTEND(bugprone-reserved-identifier)

__attribute__((section(".preinit_array"), used)) static void (*const before_constructors)(void) = start;

void* weir_reserve(size_t bytes) {
  register uint64_t a0 __asm__("a0") = 0;
  register uint64_t a1 __asm__("a1") = bytes;
  register uint64_t a2 __asm__("a2") = PROT_READ | PROT_WRITE;
  register uint64_t a3 __asm__("a3") = MAP_PRIVATE | MAP_ANONYMOUS;
  register uint64_t a7 __asm__("a7") = SYS_mmap;
  __asm__ volatile("ecall" : "+r"(a0) : "r"(a1), "r"(a2), "r"(a3), "r"(a7) : "memory");
  return (int64_t)a0 < 0 ? NULL : (void*)a0;
}

uint64_t weir_time_ns(void) { return nanoseconds_in(read_cycles(), weir_process->clock_hertz); }

void weir_sleep_until(uint64_t time_ns) {
  const uint64_t billion = 1000000000;
  const uint64_t deadline = cycles_covering(time_ns / billion, time_ns % billion, weir_process->clock_hertz);
  while (read_cycles() < deadline) system_call(CALL_WAIT, deadline, 0);
}

void weir_yield(void) {
  if (weir_process->ranks_per_node > 1) system_call(SYS_sched_yield, 0, 0);
}

void weir_job_barrier(void) {
  for (bool arriving = true; !system_call(CALL_BARRIER, arriving, 0); arriving = false)
    system_call(CALL_WAIT, NO_DEADLINE, 0);
}

void weir_job_leave(void) { system_call(CALL_LEAVE, 0, 0); }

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
