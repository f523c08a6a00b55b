// Echoes a line from the UART in capitals, driven by interrupts in supervisor mode. The first digit is its exit code.
#include "paging.h"

#define UART ((volatile uint8_t*)0x10000000)
#define PLIC(offset) (*(volatile uint32_t*)(0xc000000 + (offset)))
#define FINISHER (*(volatile uint32_t*)0x100000)

enum { DATA, ENABLES, CAUSE, LINE_CONTROL, MODEM_CONTROL, LINE_STATUS, MODEM_STATUS, SCRATCH, SOURCE = 10 };
enum { PENDING = 0x1000, ENABLE = 0x2080, THRESHOLD = 0x201000, CLAIM = 0x201004 };  // of hart 0's supervisor mode

static void check_registers(void) {
  UART[LINE_CONTROL] = 0x80;
  UART[DATA] = 3;
  CHECK(UART[DATA] == 3 && UART[ENABLES] == 0);
  UART[LINE_CONTROL] = 3;
  UART[SCRATCH] = 0x5a;
  CHECK(UART[SCRATCH] == 0x5a && UART[CAUSE] == 1 && (UART[LINE_STATUS] & 0xfe) == 0x60);
}

static void check_that_priority_must_pass_the_threshold(void) {
  PLIC(4 * SOURCE) = 2;
  PLIC(THRESHOLD) = 2;
  PLIC(ENABLE) = 1 << SOURCE;
  UART[ENABLES] = 2;
  CHECK(PLIC(PENDING) == 1 << SOURCE && CSR_READ(sip) == 0);
  PLIC(THRESHOLD) = 1;
  CHECK(CSR_READ(sip) == 1 << SUPERVISOR_EXTERNAL);
  CHECK(PLIC(CLAIM) == SOURCE);
  CHECK(PLIC(CLAIM) == 0 && CSR_READ(sip) == 0);
  CHECK(UART[CAUSE] == 2);
  CHECK(UART[CAUSE] == 1);
  PLIC(CLAIM) = SOURCE;
  CHECK(PLIC(PENDING) == 0);
}

int main(void) {
  CSR_WRITE(mideleg, 1 << SUPERVISOR_EXTERNAL);
  CSR_WRITE(sie, 1 << SUPERVISOR_EXTERNAL);
  enter_supervisor_mode();
  check_registers();
  check_that_priority_must_pass_the_threshold();
  UART[DATA] = '>';
  UART[ENABLES] = 1;
  for (uint32_t code = 0;;) {
    RUN("wfi");
    const uint32_t source = PLIC(CLAIM);
    while (UART[LINE_STATUS] & 1) {
      const uint8_t next = UART[DATA];
      UART[DATA] = next >= 'a' && next <= 'z' ? next - 'a' + 'A' : next;
      if (code == 0 && next >= '0' && next <= '9') code = next - '0';
      if (next == '\n') FINISHER = code == 0 ? 0x5555 : code << 16 | 0x3333;
    }
    PLIC(CLAIM) = source;
  }
}
