// A kernel that is linked high and loaded at the start of RAM. It sums PAGES pages, and then faults if FAULTS is set.
#include "paging.h"

#ifndef PAGES
#define PAGES 4
#define FAULTS 0
#endif

#define LINKED_AT ((uintptr_t)(intptr_t)INT32_MIN / 2 | INTERRUPT)

static struct table tables[FEWEST_LEVELS];
static volatile uint32_t pages[PAGES][PAGE / 4];
volatile uint32_t total = 7;

__attribute__((noinline)) static void sum_pages(void) {
  for (int round = 0; round < 10; round++) {
    for (int page = 0; page < PAGES; page++) total += pages[page][page] + 1;
  }
}

__attribute__((noinline)) void touch(volatile uint32_t* place) {
  *place = 1;
  total++;
}

__attribute__((noinline)) static void work(void) {
  sum_pages();
  if (FAULTS) touch((volatile uint32_t*)0x1234);
  semihost(4, "done\n");
}

// Until the jump, addresses that the code works out are physical.
int main(void) {
  for (int level = FEWEST_LEVELS - 1; level > 0; level--)
    tables[level].entries[index_of(LINKED_AT, level)] = entry_for((uintptr_t)&tables[level - 1], PTE_V);
  for (int page = 0; page < 512; page++) tables[0].entries[page] = entry_for(RAM_START + page * PAGE, PTE_ALL);
  const int top = FEWEST_LEVELS - 1;
  tables[top].entries[index_of(RAM_START, top)] = leaf_for(RAM_START, top, PTE_ALL);
  use_table(&tables[top], FEWEST_LEVELS);
  CSR_WRITE(mtvec, 0);
  enter_supervisor_mode();
  void (*volatile high)(void) = (void (*)(void))((uintptr_t)work - RAM_START + LINKED_AT);
  high();
  return total != 7 + 10 * PAGES;
}
