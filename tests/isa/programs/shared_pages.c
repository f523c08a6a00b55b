// Four harts count together through a page that each has at another address, and then the page is moved.
#include <stdatomic.h>

#include "window.h"

enum { HARTS = 4, ROUNDS = 500 };

struct page {
  _Alignas(PAGE) atomic_uint lock;
  volatile uint32_t total;
  volatile uint32_t own[HARTS];
};

static struct page pages[2];
static atomic_uint step;

static void wait_for_step(unsigned number) {
  while (atomic_load(&step) < number) continue;
}

static void map_for_all(const struct page* page) {
  for (int hart = 0; hart < HARTS; hart++)
    window_tables[0].entries[hart] = entry_for((uintptr_t)page, PTE_V | PTE_R | PTE_W);
}

static void count(uintptr_t hart) {
  struct page* page = (struct page*)(WINDOW + hart * PAGE);
  fence_page((uintptr_t)page);
  for (int round = 0; round < ROUNDS; round++) {
    while (atomic_exchange(&page->lock, 1) != 0) continue;
    page->total++;
    atomic_store(&page->lock, 0);
    page->own[hart]++;
  }
  atomic_fetch_add(&step, 1);
}

void other_hart(uintptr_t id) {
  wait_for_step(1);
  enter_window();
  count(id);
  wait_for_step(2 + HARTS);
  count(id);
}

int main(void) {
  enter_window();
  for (unsigned half = 0; half < 2; half++) {
    map_for_all(&pages[half]);
    atomic_fetch_add(&step, 1);
    count(0);
    wait_for_step((half + 1) * (1 + HARTS));
  }
  for (const struct page* page = pages; page < pages + 2; page++) {
    CHECK(page->total == HARTS * ROUNDS);
    for (int hart = 0; hart < HARTS; hart++) CHECK(page->own[hart] == ROUNDS);
  }
  CHECK((window_tables[0].entries[HARTS - 1] & PTE_ALL) == (PTE_ALL & ~PTE_X));
  return 0;
}
