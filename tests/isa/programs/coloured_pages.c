// Reads every line of some pages in turn. In a cache of four colours, the pages' addresses in the window are STEP
// colours apart, and their physical ones PHYSICAL_STEP.
#include "window.h"

#ifndef PAGES
enum { PAGES = 3, STEP = 1, PHYSICAL_STEP = 4, ROUNDS = 10 };
#endif

enum { LINE = 64, COLOURS = 4 };

static _Alignas(COLOURS* PAGE) char pages[COLOURS * PAGES][PAGE];

int main(void) {
  enter_window();
  for (unsigned page = 0; page < PAGES; page++) map_in_window(1 + page * STEP, pages[page * PHYSICAL_STEP]);
  for (int round = 0; round < ROUNDS; round++) {
    for (unsigned page = 0; page < PAGES; page++) {
      for (unsigned at = 0; at < PAGE; at += LINE) (void)*(volatile char*)(WINDOW + (1 + page * STEP) * PAGE + at);
    }
  }
  return 0;
}
