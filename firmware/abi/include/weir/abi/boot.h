// What the simulator leaves in memory for a guest's start-up code, and what it looks for in a handler image.
#pragma once

#include <stdint.h>

#include <weir/abi/active.h>

// Every guest image has the symbol `weir_image_stamp`, so that one in the wrong place is refused before it runs. So is
// one of another version, which must be raised whenever an image built before a change would not work after it.
#define WEIR_ABI_VERSION 4
// A process has its stamp in an ELF note of this owner instead.
#define WEIR_NOTE_OWNER "Weir"

enum weir_image_kind {
  WEIR_IMAGE_HOST = 1,
  WEIR_IMAGE_HANDLER,
  WEIR_IMAGE_FIRMWARE,
  WEIR_IMAGE_NIC_FIRMWARE,
  WEIR_IMAGE_SEASTAR_FIRMWARE,
  WEIR_IMAGE_LIGHTWEIGHT_KERNEL,
  WEIR_IMAGE_PROCESS,
  WEIR_IMAGE_BARE,
  WEIR_IMAGE_ADAPTER_KERNEL,
};

struct weir_image_stamp {
  uint32_t abi_version;
  uint32_t kind;
};

// A host's stack starts just below this record.
struct weir_host_boot {
  uint64_t clock_hertz;
  uint64_t timer_hertz;
  uint32_t argc;
  uint32_t argv;  // the address of 64-bit pointers
  uint32_t node;
  uint32_t heap_end;
  uint32_t stack_limit;
  uint32_t guard;  // from here to the stack's limit, nothing may be touched
};

// The first bytes of a handler image. All fields are addresses.
struct weir_handler_image {
  uint32_t code_end;  // up to here it is executable, and from here writable
  uint32_t handlers;  // an array of struct weir_handler_entry
  uint32_t handlers_end;
  uint32_t exit;         // where a handler returns to
  uint32_t thread_data;  // what thread-local variables start as
  uint32_t end;
  uint32_t first_id;  // not an address: the kernel puts the ID of its first handler here
};

// Its size depends on the width of the image's pointers.
struct weir_handler_entry {
  uintptr_t pc;
  char name[WEIR_HANDLER_NAME_BYTES];
};

// An image moves by a multiple of this. A relocation is the offset of an address or of a `lui` instruction. Addresses
// have 32 bits on RV64 too, so only the low word changes.
#define WEIR_IMAGE_ALIGNMENT 4096

struct weir_boot_image {
  uint32_t bytes;  // the address of the image as it was linked
  uint32_t length;
  uint32_t linked_at;
  uint32_t relocations;
  uint32_t relocation_count;
  uint32_t arena;  // where to load it; its heap follows
  uint32_t arena_end;
  uint32_t thread_bytes;       // of its thread-local variables
  uint32_t thread_data_bytes;  // of those, the first ones, which do not start as zero
  uint32_t startups;           // the address, once loaded, of pointers to its constructors and start-up hooks
  uint32_t startups_end;
};

#define WEIR_KERNEL_STACK_BYTES 1024
#define WEIR_FRAME_BYTES(xlen) (4 * (xlen) + 64)  // and one MTU, for each invocation
#define WEIR_FLOATING_BYTES 264

struct weir_switch_boot {
  uint32_t kernel_stacks;  // one for each CPU
  uint32_t frames;         // one for each context, of which there are as many as buffers
  uint32_t stacks;         // likewise
  uint32_t stack_bytes;
  uint32_t stack_spacing;  // which leaves room above each for thread-local variables
  uint32_t images;         // an array of struct weir_boot_image
  uint32_t image_count;
  uint32_t floating;  // for each context, room for the floating-point registers; 0 if no CPU has any
};
