// What the programs that use supervisor mode share.
#pragma once

#include "harness.h"

enum { PTE_V = 1, PTE_R = 2, PTE_W = 4, PTE_X = 8, PTE_U = 16, PTE_A = 64, PTE_D = 128, PTE_ALL = 0xcf };
enum { STATUS_SIE = 0x2, STATUS_SPP = 0x100, STATUS_MPP_SUPERVISOR = 0x800, STATUS_SUM = 1 << 18 };
enum { STATUS_MXR = 1 << 19, STATUS_TVM = 1 << 20, STATUS_TSR = 1 << 22 };
enum { SUPERVISOR_SOFTWARE = 1, SUPERVISOR_TIMER = 5, SUPERVISOR_EXTERNAL = 9 };
enum { FETCH_PAGE_FAULT = 12, LOAD_PAGE_FAULT = 13, STORE_PAGE_FAULT = 15 };
enum { PAGE = 4096, ENTRIES = PAGE / sizeof(uintptr_t), INDEX_BITS = __riscv_xlen == 64 ? 9 : 10 };
enum { FEWEST_LEVELS = __riscv_xlen == 64 ? 3 : 2 };

#define RAM_START ((uintptr_t)0x80000000)

struct table {
  _Alignas(PAGE) volatile uintptr_t entries[ENTRIES];
};

static inline unsigned shift_of(int level) { return 12 + level * INDEX_BITS; }
static inline unsigned index_of(uintptr_t address, int level) { return address >> shift_of(level) & (ENTRIES - 1); }
static inline uintptr_t entry_for(uintptr_t physical, uintptr_t flags) { return physical >> 12 << 10 | flags; }
// The page of that level which holds the address.
static inline uintptr_t leaf_for(uintptr_t physical, int level, uintptr_t flags) {
  return entry_for(physical >> shift_of(level) << shift_of(level), flags);
}

static inline void use_table(const struct table* root, int levels) {
  const uintptr_t mode = __riscv_xlen == 64 ? (uintptr_t)(levels + 5) << (__riscv_xlen - 4) : INTERRUPT;
  CSR_WRITE(satp, mode | (uintptr_t)root >> 12);
  RUN("sfence.vma");
}

static inline void fence_page(uintptr_t address) { __asm__ volatile("sfence.vma %0" ::"r"(address) : "memory"); }
