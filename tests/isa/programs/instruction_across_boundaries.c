#include "code_buffer.h"

static _Alignas(4096) char pages[2 * 4096];

int main(void) {
  for (uintptr_t boundary = 16; boundary <= 4096; boundary *= 2) {
    const uintptr_t second_half = (uintptr_t)pages + boundary;
    put_adder(second_half - 2, 1);
    RUN("fence.i");
    CHECK(call(second_half - 2, 10) == 11);
    put16(second_half, add_to_argument(2) >> 16);
    RUN("fence.i");
    CHECK(call(second_half - 2, 10) == 12);
  }

  // The second half alone loses the right to execute.
  const uintptr_t second_page = (uintptr_t)pages + 4096;
  CSR_WRITE(pmpaddr0, second_page >> 2 | 0x1ff);
  CSR_SET(pmpcfg0, PMP_NAPOT | PMP_READ);
  enter_user_mode();
  CHECK(call(second_page - 2, 10) == 10);
  CHECK(trapped(FETCH_FAULT) && last_trap.pc == second_page - 2 && last_trap.value == second_page);
  RUN("ecall");
  return 0;
}
