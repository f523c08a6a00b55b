// Under paging, code that has run often is changed, changed back and moved, between fences that find it unchanged.
#include "code_buffer.h"
#include "window.h"

enum { CALLS = 700, FIRST = 0, SECOND = 64, ACROSS = PAGE - 2 };

static _Alignas(PAGE) char pages[3][PAGE];

static void check_adds(uintptr_t offset, int amount) {
  int sum = 0;
  for (int i = 0; i < CALLS; i++) sum = call(WINDOW + offset, sum);
  CHECK(sum == amount * CALLS);
}

static void check_after_fences(uintptr_t offset, int amount) {
  for (int fence = 0; fence < 3; fence++) {
    RUN("fence.i");
    check_adds(offset, amount);
  }
}

int main(void) {
  const uintptr_t code = (uintptr_t)pages[0];
  enter_window();
  map_in_window(0, pages[0]);
  map_in_window(1, pages[1]);
  for (int amount = 1; amount < 4; amount++) {
    put_adder(code + FIRST, amount);
    check_after_fences(FIRST, amount);
  }

  // A block is first read while the page differs from what it is at the fences on either side.
  put_adder(code + SECOND, 5);
  check_after_fences(FIRST, 3);
  put_adder(code + SECOND, 6);
  const int unfenced = call(WINDOW + SECOND, 0);
  CHECK(unfenced == 5 || unfenced == 6);
  put_adder(code + SECOND, 5);
  check_after_fences(SECOND, 5);

  // Only the half of the instruction that is in the second page changes.
  for (int amount = 7; amount < 10; amount++) {
    put_adder(code + ACROSS, amount);
    check_after_fences(ACROSS, amount);
  }

  for (unsigned i = 0; i < PAGE; i++) ((volatile char*)pages[2])[i] = pages[0][i];
  map_in_window(0, pages[2]);
  check_after_fences(FIRST, 3);
  put_adder(code + FIRST, 10);
  check_after_fences(FIRST, 3);
  map_in_window(0, pages[0]);
  check_adds(FIRST, 10);
  return 0;
}
