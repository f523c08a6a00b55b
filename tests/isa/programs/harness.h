// What the self-checking test programs share. Hart 0 runs main, and any others run other_hart.
#pragma once

#include <stdbool.h>
#include <stdint.h>

#define TEXT(x) #x
#define EXPANDED_TEXT(x) TEXT(x)
#define CHECK(condition) ((condition) ? (void)0 : fail(__FILE__ ":" EXPANDED_TEXT(__LINE__) ": " #condition "\n"))

#define CSR_READ(name)                                            \
  ({                                                              \
    uintptr_t value_;                                             \
    __asm__ volatile("csrr %0, " #name : "=r"(value_)::"memory"); \
    value_;                                                       \
  })
#define CSR_WRITE(name, value) __asm__ volatile("csrw " #name ", %0" ::"r"((uintptr_t)(value)) : "memory")
#define CSR_SET(name, bits) __asm__ volatile("csrs " #name ", %0" ::"r"((uintptr_t)(bits)) : "memory")
#define CSR_CLEAR(name, bits) __asm__ volatile("csrc " #name ", %0" ::"r"((uintptr_t)(bits)) : "memory")
#define RUN(instructions) __asm__ volatile("" instructions ::: "memory")

static inline uintptr_t pending_interrupts(void) { return CSR_READ(mip); }

#define MSIP ((volatile uint32_t*)0x2000000)
#define MTIMECMP ((volatile uint32_t*)0x2004000)
#define MTIME ((volatile uint32_t*)0x200bff8)
#define RAM_END ((uintptr_t)0x88000000)
#define INTERRUPT ((uintptr_t)1 << (__riscv_xlen - 1))

enum { STATUS_MIE = 0x8, STATUS_MPP = 0x1800, STATUS_FS = 0x6000, STATUS_MPRV = 0x20000 };
enum { SOFTWARE = 3, TIMER = 7, SOFTWARE_BIT = 1 << SOFTWARE, TIMER_BIT = 1 << TIMER };
enum { FETCH_MISALIGNED, FETCH_FAULT, ILLEGAL, BREAKPOINT, LOAD_MISALIGNED, LOAD_FAULT, STORE_MISALIGNED, STORE_FAULT };
enum { PMP_NAPOT = 0x18, PMP_NA4 = 0x10, PMP_READ = 1, PMP_ALL = 7, PMP_LOCK = 0x80 };

// The trap handler notes each trap here, silences an interrupt's source, and resumes: at `ra` after a failed fetch,
// and otherwise after the instruction. `ecall` returns in machine mode.
struct trap {
  uintptr_t count, cause, pc, value;
};
extern volatile struct trap last_trap;
void handle_trap(void);

// Whether exactly one trap came since the last call, with this cause.
bool trapped(uintptr_t cause);
void set_timer(uint32_t ticks_from_now);
void enter_user_mode(void);
void enter_supervisor_mode(void);
void other_hart(uintptr_t id);
uintptr_t semihost(uintptr_t operation, const volatile void* argument);
_Noreturn void fail(const char* message);
