// Keeps the floating-point registers of an invocation that is put aside. A node's CPUs may have none, F, or F and D.
#include "kernel.h"

#ifdef FLOATING_POINT

enum { MISA_D = 1 << 3, MISA_F = 1 << 5, FLOATING_POINT_ON = 1 << 13 };

struct floating {
  uint64_t registers[32];
  uint32_t status;
};
_Static_assert(sizeof(struct floating) == WEIR_FLOATING_BYTES, "the boot record's layout");

#define WITH_FPU(text) ".option push\n.option arch, +d\n" text "\n.option pop"
#define FOR_EACH_REGISTER(operation, area)                                                                          \
  __asm__ volatile(WITH_FPU(".irp n, 0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,24,25,26,27,28," \
                            "29,30,31\n" operation " f\\n, 8*\\n(%0)\n.endr")                                       \
                   :                                                                                                \
                   : "r"(area)                                                                                      \
                   : "memory")

static struct floating* areas;

void enable_floating(const struct weir_switch_boot* boot) {
  areas = pointer_to(boot->floating);
  __asm__ volatile("csrs mstatus, %0" : : "r"(FLOATING_POINT_ON));
}

static struct floating* area_of(const struct cpu* cpu) {
  return &areas[((uintptr_t)cpu->frame - cpu->frames) / cpu->frame_bytes];
}

// The next invocation starts with the default rounding.
void save_floating(const struct cpu* cpu) {
  const uintptr_t isa = READ_CSR(misa);
  if (!(isa & MISA_F)) return;
  struct floating* area = area_of(cpu);
  __asm__ volatile(WITH_FPU("fscsr %0, zero") : "=r"(area->status));
  if (isa & MISA_D) {
    FOR_EACH_REGISTER("fsd", area);
  } else {
    FOR_EACH_REGISTER("fsw", area);
  }
}

void load_floating(const struct cpu* cpu) {
  const uintptr_t isa = READ_CSR(misa);
  if (!(isa & MISA_F)) return;
  const struct floating* area = area_of(cpu);
  __asm__ volatile(WITH_FPU("fscsr %0") : : "r"(area->status));
  if (isa & MISA_D) {
    FOR_EACH_REGISTER("fld", area);
  } else {
    FOR_EACH_REGISTER("flw", area);
  }
}

#endif
