// The Portals library turns each call into one command for the core, and reads events from the process's own memory.
#pragma once

#include <portals3.h>

#include <weir/portals_commands.h>
#include <weir/process.h>

// Its symbols share a name space with the program's.
#define INTERNAL(name) __asm__("weir_portals_" #name)

struct library {
  unsigned inits;      // PtlInit() calls that have had no PtlFini()
  unsigned ni_inits;   // likewise for the interface
  ptl_handle_ni_t ni;  // the latest
};

extern struct library library INTERNAL(library);

// Whether the process can use its interface, and then whether that is `ni`.
static inline int check_open(int otherwise) {
  if (library.ni_inits != 0) return PTL_OK;
  return library.inits == 0 ? PTL_NO_INIT : otherwise;
}

static inline int check_ni(ptl_handle_ni_t ni) {
  const int status = check_open(PTL_NI_INVALID);
  return status == PTL_OK && ni != library.ni ? PTL_NI_INVALID : status;
}

// A value that does not fit its field becomes one that names nothing.
static inline uint32_t narrow32(uint64_t value) { return value < UINT32_MAX ? (uint32_t)value : UINT32_MAX; }
static inline uint8_t narrow8(uint32_t value) { return value < UINT8_MAX ? (uint8_t)value : UINT8_MAX; }
static inline uint16_t narrow16(uint32_t value) {
  return value == UINT32_MAX ? PORTALS_ANY : value < PORTALS_ANY ? (uint16_t)value : PORTALS_ANY - 1;
}

static inline void* user_pointer(const uint32_t halves[2]) {
  return (void*)(uintptr_t)((uint64_t)halves[1] << 32 | halves[0]);
}

// The core knows only physical addresses.
static inline uint32_t physical(const volatile void* pointer) {
  return (uintptr_t)pointer <= weir_process->end ? (uint32_t)((uintptr_t)pointer + weir_process->to_physical)
                                                 : UINT32_MAX;
}

// iovecs.c. A list of pieces has a copy with physical addresses, which is only good for the next command.
struct iovec_copy {
  ptl_md_iovec_t pieces[PORTALS_IOVECS];
  void* original;
  struct iovec_copy* next;
};

const struct iovec_copy* copy_iovecs(const ptl_md_t* md) INTERNAL(copy_iovecs);

// What the program gave for an MD, from what the core has.
static inline void* start_of_md(uint32_t start, unsigned options) {
  void* pointer = (void*)(start - weir_process->to_physical);
  return options & PTL_MD_IOVEC ? ((const struct iovec_copy*)pointer)->original : pointer;
}

// commands.c
bool open_channel(void) INTERNAL(open_channel);
int run_command(const struct portals_command* command, struct portals_result* result) INTERNAL(run_command);

// queues.c
void set_test(struct portals_command* command, ptl_handle_eq_t queue) INTERNAL(set_test);
void forget_queues(void) INTERNAL(forget_queues);

// moves.c
void remember_md(ptl_handle_md_t handle, const ptl_md_t* md, bool has_entry) INTERNAL(remember_md);
void forget_md(ptl_handle_md_t handle) INTERNAL(forget_md);
void forget_mds(void) INTERNAL(forget_mds);
