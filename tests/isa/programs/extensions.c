// Built for the base ISA. Tries instructions of each extension, and returns a bit for each extension that works.
#include "harness.h"

static uint64_t scratch;

static bool works(void) { return !trapped(ILLEGAL); }

#define TRY(instruction)                                                                            \
  ({                                                                                                \
    __asm__ volatile(".option push; .option arch, +m, +a, +f, +d, +zba, +zbb, +zawrs; " instruction \
                     "; .option pop" ::"r"(&scratch)                                                \
                     : "t0", "memory");                                                             \
    works();                                                                                        \
  })

static int found;

static void note(int bit, bool first, bool second) {
  CHECK(first == second);
  found |= first << bit;
}

static bool in_misa(char letter) { return CSR_READ(misa) >> (letter - 'a') & 1; }

int main(void) {
  CSR_SET(mstatus, STATUS_FS);
  note(0, TRY("mul t0, t0, t0"), TRY("remu t0, t0, t0"));
  note(1, TRY("amoor.w t0, t0, (%0)"), TRY("sc.w t0, t0, (%0)"));
  note(2, TRY("flw f0, (%0)"), TRY("frcsr t0"));
  note(3, TRY("fsd f0, (%0)"), TRY("fcvt.s.d f0, f0"));
  note(4, TRY("sh1add t0, t0, t0"), TRY("sh3add t0, t0, t0"));
  note(5, TRY("andn t0, t0, t0"), TRY("zext.h t0, t0"));
  note(6, TRY("wrs.sto"), TRY("wrs.nto"));
  for (int bit = 0; bit < 4; bit++) CHECK(in_misa("mafd"[bit]) == (found >> bit & 1));

  // Without C, a pair of `c.nop` is illegal, and a jump to an odd halfword traps.
  __asm__ volatile("la t0, 1f; csrw mtvec, t0; csrw mcause, x0; .4byte 0x00010001; 1:" ::: "t0");
  const bool compressed = CSR_READ(mcause) != ILLEGAL;
  CSR_WRITE(mtvec, handle_trap);
  RUN("j 1f + 2; 1: .4byte 0x00010013");  // a hint, whose second half is `c.nop`
  note(7, compressed, !trapped(FETCH_MISALIGNED));
  CHECK(in_misa('c') == compressed);
  return found;
}
