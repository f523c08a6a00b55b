// Linked into any program, this runs its main() in supervisor mode, with RAM mapped to itself in 4 KiB pages.
#include <stdint.h>

enum {
  PAGE_SHIFT = 12,
  PAGE_BYTES = 1 << PAGE_SHIFT,
  ENTRIES = PAGE_BYTES / sizeof(uintptr_t),
  LEVELS = __riscv_xlen == 64 ? 3 : 2,
  PAGES = 0x4200000 / PAGE_BYTES,
  POINTER = 0x01,
  LEAF = 0xcf,
};

static _Alignas(PAGE_BYTES) uintptr_t tables[PAGES / ENTRIES + LEVELS][ENTRIES];
static unsigned tables_used = 1;

static uintptr_t entry_for(uintptr_t address, uintptr_t flags) { return address >> PAGE_SHIFT << 10 | flags; }

static void map(uintptr_t address) {
  uintptr_t* table = tables[0];
  for (int level = LEVELS - 1; level > 0; level--) {
    uintptr_t* entry = &table[(address >> (PAGE_SHIFT + level * __builtin_ctz(ENTRIES))) % ENTRIES];
    if (*entry == 0) *entry = entry_for((uintptr_t)tables[tables_used++], POINTER);
    table = (uintptr_t*)(*entry >> 10 << PAGE_SHIFT);
  }
  table[(address >> PAGE_SHIFT) % ENTRIES] = entry_for(address, LEAF);
}

static __attribute__((constructor)) void start_paging(void) {
  for (uintptr_t page = 0; page < PAGES; page++) map(0x80000000 + page * PAGE_BYTES);
  const uintptr_t mode = (uintptr_t)1 << (__riscv_xlen - 1);
  const uintptr_t previous_mode_is_supervisor = 1 << 11;
  __asm__ volatile(
      ".option push; .option arch, +zicsr\n"
      "csrw satp, %0; csrw pmpaddr0, %1; csrwi pmpcfg0, 0x1f; csrs mstatus, %2\n"
      "la t0, 1f; csrw mepc, t0; mret\n"
      "1: .option pop" ::"r"(mode | (uintptr_t)tables >> PAGE_SHIFT),
      "r"(UINTPTR_MAX), "r"(previous_mode_is_supervisor)
      : "t0", "memory");
}
