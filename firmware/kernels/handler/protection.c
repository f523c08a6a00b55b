// PMP gives a handler its registers and buffers, its image's code, data and heap, its own stack and thread-local
// variables, and the code that it returns to. Nothing else.
#include "kernel.h"

enum { READ = 1, WRITE = 2, EXECUTE = 4, TOP_OF_RANGE = 8, POWER_OF_TWO = 24 };

void protect_init(void) {
  WRITE_CSR(pmpaddr0, WEIR_HANDLER_BASE >> 2);
  WRITE_CSR(pmpaddr1, WEIR_STREAM_END >> 2);
  WRITE_CSR(pmpaddr7, ((uintptr_t)weir_return + RETURN_BYTES / 2 - 1) >> 2);
  const uint64_t data = TOP_OF_RANGE | READ | WRITE, code = TOP_OF_RANGE | READ | EXECUTE;
  const uint64_t entries = data << 8 | code << 24 | data << 32 | data << 48 | (uint64_t)(POWER_OF_TWO | EXECUTE) << 56;
  WRITE_CSR(pmpcfg0, entries);
  if (__riscv_xlen == 32) WRITE_CSR(pmpcfg1, entries >> 32);
}

static bool is_new_to_cpu(const struct image* image) {
  static const struct image* latest[64];  // by CPU
  const struct image** own = &latest[READ_CSR(mhartid)];
  if (image <= *own) return false;
  *own = image;
  return true;
}

// Each writes only what differs, since a CPU mostly runs the same handler again.
void protect_image(struct cpu* cpu, struct image* image) {
  if (cpu->image != image) {
    // Another CPU wrote the code.
    if (cpu->image == NULL || (image->is_late && is_new_to_cpu(image))) __asm__ volatile("fence.i" : : : "memory");
    cpu->image = image;
    WRITE_CSR(pmpaddr2, image->start >> 2);
    WRITE_CSR(pmpaddr3, image->code_end >> 2);
  }
  const uint32_t heap_end = atomic_load_explicit(&image->heap_end, memory_order_relaxed);
  if (cpu->heap_end != heap_end) {
    cpu->heap_end = heap_end;
    WRITE_CSR(pmpaddr4, (heap_end + 3) >> 2);
  }
}

void protect_stack(struct cpu* cpu, uint32_t stack) {
  if (cpu->stack != stack) {
    cpu->stack = stack;
    WRITE_CSR(pmpaddr5, stack >> 2);
    WRITE_CSR(pmpaddr6, (stack + cpu->stack_spacing) >> 2);
  }
}
