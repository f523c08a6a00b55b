// Supervisor mode, with RAM at its own addresses and any pages in a window of small ones.
#pragma once

#include "paging.h"

enum { WINDOW_TOP = FEWEST_LEVELS - 1 };

#define WINDOW ((uintptr_t)0x40000000)

static struct table window_tables[FEWEST_LEVELS];

static inline void enter_window(void) {
  struct table* const root = &window_tables[WINDOW_TOP];
  for (int level = WINDOW_TOP; level > 0; level--)
    window_tables[level].entries[index_of(WINDOW, level)] = entry_for((uintptr_t)&window_tables[level - 1], PTE_V);
  root->entries[index_of(RAM_START, WINDOW_TOP)] = leaf_for(RAM_START, WINDOW_TOP, PTE_ALL);
  use_table(root, FEWEST_LEVELS);
  enter_supervisor_mode();
}

// Returns the page's address in the window.
static inline uintptr_t map_in_window(unsigned place, const volatile void* page) {
  window_tables[0].entries[place] = entry_for((uintptr_t)page, PTE_ALL);
  fence_page(WINDOW + place * PAGE);
  return WINDOW + place * PAGE;
}
