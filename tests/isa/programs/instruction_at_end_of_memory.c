#include "code_buffer.h"

int main(void) {
  put_adder(RAM_END - 6, 5);
  RUN("fence.i");
  CHECK(call(RAM_END - 6, 1) == 6);
  CHECK(call(RAM_END - 2, 1) == 1);
  CHECK(last_trap.count == 0);

  put16(RAM_END - 2, 0x0505);  // c.addi a0, 1, and then nothing
  RUN("fence.i");
  CHECK(call(RAM_END - 6, 1) == 7);
  CHECK(trapped(FETCH_FAULT) && last_trap.pc == RAM_END && last_trap.value == RAM_END);

  put16(RAM_END - 2, add_to_argument(1));  // half an instruction
  RUN("fence.i");
  CHECK(call(RAM_END - 6, 1) == 6);
  CHECK(trapped(FETCH_FAULT) && last_trap.pc == RAM_END - 2 && last_trap.value == RAM_END);
  return 0;
}
