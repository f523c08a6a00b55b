// The switch kernel: it loads handler images, and runs their invocations in user mode as the dispatch unit hands
// them over. It keeps no queue of its own. Assembly includes this too.
#pragma once

#define REGISTER_BYTES (__riscv_xlen / 8)

// The size of struct cpu's room, and offsets in it.
#define CPU_BYTES (16 * REGISTER_BYTES)
#define CPU_FRAME 0
#define CPU_SCRATCH REGISTER_BYTES

// The room of weir_return, which handlers may execute.
#define RETURN_BYTES 64

#ifndef __ASSEMBLER__

#include <stdatomic.h>

#include <weir/abi/boot.h>
#include <weir/common.h>

#define DISPATCH(name) WEIR_REGISTER(WEIR_DISPATCH_BASE, WEIR_DISPATCH_##name)
#define READ_CSR(name)                                 \
  __extension__({                                      \
    uintptr_t value;                                   \
    __asm__ volatile("csrr %0, " #name : "=r"(value)); \
    value;                                             \
  })
#define WRITE_CSR(name, value) __asm__ volatile("csrw " #name ", %0" : : "r"((uintptr_t)(value)) : "memory")

// The boot record and the devices have addresses of 32 bits. RV64 must not sign-extend them, since RAM is at 2 GiB.
static inline void* pointer_to(uint32_t address) { return (void*)(uintptr_t)address; }

// How an invocation's thread-local variables start: as a copy of `data`, and then zeros.
struct thread_locals {
  uint32_t bytes;
  uint32_t data_bytes;
  const uint32_t* data;
};

// A loaded image. Handlers can write their own data, so the kernel keeps its copy of what it relies on.
struct image {
  uint32_t start;
  uint32_t code_end;
  atomic_uint heap_end;
  uint32_t exit;
  struct thread_locals thread_locals;
  uint32_t arena_end;
  bool is_late;  // It was loaded while CPUs were running handlers.
};

enum { REG_PC = 0, REG_SP = 2, REG_A0 = 10, REG_A1, REG_A2, REG_A7 = 17 };

// An invocation that is not running.
struct frame {
  uintptr_t registers[32];  // with the PC in place of x0
  bool send_buffer_saved;
  _Alignas(32) char send_buffer[];
};

// At the top of each CPU's kernel stack. Running the same handler again reads no other data of the kernel's, which
// leaves the small data cache to the handler.
struct cpu {
  struct frame* frame;
  uintptr_t scratch;
  struct image* image;  // what PMP is set for
  uint32_t handler;     // the last that ran; the next two are its image's
  uint32_t exit;
  struct thread_locals thread_locals;
  uint32_t entry;  // of the current run
  uint32_t heap_end;
  uint32_t stack;
  uint32_t frames;
  uint32_t frame_bytes;
  uint32_t stacks;
  uint32_t stack_bytes;
  uint32_t stack_spacing;
};

// floating.c, which only the kernel for CPUs with floating point has. The other does not pay for it.
#ifdef FLOATING_POINT
void enable_floating(const struct weir_switch_boot* boot);
void save_floating(const struct cpu* cpu);
void load_floating(const struct cpu* cpu);
#else
#define enable_floating(boot)
#define save_floating(cpu)
#define load_floating(cpu)
#endif

// loader.c
extern struct image* image_of_handler[WEIR_STARTUP_HANDLER + WEIR_MAX_IMAGES];
void load_images(const struct weir_switch_boot* boot);
// Negative if there is none.
int32_t find_handler(const char* name, uint32_t length);
void answer_lookup(void);

// protection.c
void protect_init(void);
void protect_image(struct cpu* cpu, struct image* image);
void protect_stack(struct cpu* cpu, uint32_t stack);

// scheduler.c
_Noreturn void kernel_main(const struct weir_switch_boot* boot, uint32_t index);
_Noreturn void handler_returned(struct cpu* cpu);
_Noreturn void switch_handler(struct cpu* cpu);

// trap.c
_Noreturn void handle_trap(struct cpu* cpu);

// start.S
_Noreturn void enter_handler(uintptr_t args, uint32_t length, uintptr_t pc, uintptr_t sp, uintptr_t ra, uint32_t gp,
                             uintptr_t entry);
extern const char weir_return[], other_work[];
_Noreturn void resume_handler(struct frame* frame, bool new_slice);

#endif
