// Starts, puts aside and resumes invocations.
#include <string.h>

#include <weir/abi/services.h>
#include <weir/handler.h>

#include "kernel.h"

_Static_assert(offsetof(struct cpu, frame) == CPU_FRAME && offsetof(struct cpu, scratch) == CPU_SCRATCH, "kernel.h");
_Static_assert(sizeof(struct cpu) <= CPU_BYTES && WEIR_KERNEL_STACK_BYTES == 1 << 10, "start.S");
_Static_assert(offsetof(struct weir_switch_boot, kernel_stacks) == 0 && WEIR_SERVICES_BOOT_RECORD == 8, "start.S");
_Static_assert(WEIR_DISPATCH_RESUME == 0x20 && WEIR_HANDLER_AGAIN == 0x6c, "start.S");
_Static_assert(sizeof(struct frame) <= WEIR_FRAME_BYTES(__riscv_xlen), "the boot record's layout");

const struct weir_image_stamp weir_image_stamp = {WEIR_ABI_VERSION, WEIR_IMAGE_FIRMWARE};

enum { EXTERNAL_INTERRUPT = 1 << 11, PREVIOUS_MODE = 3 << 11, ALL_COUNTERS = 7 };

static uint32_t wait_for_invocation(void) {
  uint32_t next = 0;
  while ((next = DISPATCH(NEXT)) == WEIR_NEXT_NONE) __asm__ volatile("wfi");
  __asm__ volatile("" : : : "memory");
  return next;
}

static void run_lookup(void) {
  // If the reply has to wait, nothing else can run meanwhile, so a request to switch must not keep waking us.
  WRITE_CSR(mie, 0);
  answer_lookup();
  WRITE_CSR(mie, EXTERNAL_INTERRUPT);
  DISPATCH(FINISH) = 1;
}

static void change_handler(struct cpu* cpu, uint32_t handler) {
  struct image* image = image_of_handler[handler];
  cpu->handler = handler;
  // Only the kernel can renew thread-local variables.
  cpu->exit = image->thread_locals.bytes == 0 ? (uintptr_t)weir_return : image->exit;
  cpu->thread_locals = image->thread_locals;
  protect_image(cpu, image);
}

// Mostly there are none, or only errno, so a call to memset() would cost more than the work.
static void start_thread_locals(const struct thread_locals* locals, volatile uint32_t* words) {
  for (uint32_t at = 0, bytes = locals->bytes; at < bytes; at += sizeof *words)
    *words++ = at < locals->data_bytes ? locals->data[at / sizeof *words] : 0;
}

_Noreturn static void run_next(struct cpu* cpu) {
  uint32_t next = wait_for_invocation();
  uint32_t handler = 0;
  for (; (handler = DISPATCH(HANDLER)) == WEIR_LOOKUP_HANDLER; next = wait_for_invocation()) run_lookup();

  const uint32_t context = next & ~WEIR_NEXT_FRESH;
  const uint32_t stack = cpu->stacks + context * cpu->stack_spacing;
  struct frame* frame = cpu->frame = pointer_to(cpu->frames + context * cpu->frame_bytes);
  cpu->entry = DISPATCH(ENTRY);
  if (cpu->handler != handler) change_handler(cpu, handler);
  protect_stack(cpu, stack);
  if (next & WEIR_NEXT_FRESH) {
    const uint32_t top = stack + cpu->stack_bytes;
    start_thread_locals(&cpu->thread_locals, pointer_to(top));
    enter_handler(WEIR_ARGS_BASE, DISPATCH(LENGTH), cpu->entry, top, cpu->exit, context + 1, cpu->entry);
  }
  if (frame->send_buffer_saved) memcpy((void*)WEIR_SEND_BASE, frame->send_buffer, weir_mtu());
  load_floating(cpu);
  resume_handler(frame, true);
}

_Noreturn void handler_returned(struct cpu* cpu) {
  if (READ_CSR(mepc) == (uintptr_t)other_work) run_next(cpu);
  const uint32_t top = cpu->stack + cpu->stack_bytes;
  uintptr_t gp = 0;
  __asm__("mv %0, gp" : "=r"(gp));
  start_thread_locals(&cpu->thread_locals, pointer_to(top));
  enter_handler(0, 0, (uintptr_t)weir_return, top, cpu->exit, gp, cpu->entry);
}

_Noreturn void switch_handler(struct cpu* cpu) {
  struct frame* frame = cpu->frame;
  frame->send_buffer_saved = DISPATCH(SEND_DIRTY);
  if (frame->send_buffer_saved) memcpy(frame->send_buffer, (const void*)WEIR_SEND_BASE, weir_mtu());
  save_floating(cpu);
  __asm__ volatile("" : : : "memory");
  run_next(cpu);
}

_Noreturn void kernel_main(const struct weir_switch_boot* boot, uint32_t index) {
  struct cpu* cpu = (struct cpu*)READ_CSR(mscratch);
  *cpu = (struct cpu){.frame = pointer_to(boot->frames),
                      .frames = boot->frames,
                      .frame_bytes = WEIR_FRAME_BYTES(__riscv_xlen) + weir_mtu(),
                      .stacks = boot->stacks,
                      .stack_bytes = boot->stack_bytes,
                      .stack_spacing = boot->stack_spacing};
  protect_init();
  WRITE_CSR(mcounteren, ALL_COUNTERS);
  WRITE_CSR(mie, EXTERNAL_INTERRUPT);
  __asm__ volatile("csrc mstatus, %0" : : "r"(PREVIOUS_MODE));
  enable_floating(boot);
  if (index == 0) load_images(boot);
  run_next(cpu);
}
