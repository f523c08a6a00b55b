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
  // Further entries of `images`, for those that the node's own host loads later. Only their arenas are filled in.
  uint32_t spare_images;
};

// A host loads an image by invocations of WEIR_LOOKUP_HANDLER on CPU 0, whose arguments start with a zero byte. Each
// is answered by a struct weir_load_reply.
enum weir_load_step {
  WEIR_LOAD_BEGIN,   // asks where the image would go
  WEIR_LOAD_WRITE,   // the bytes that follow the request, which are relocated, belong at `offset` in the arena
  WEIR_LOAD_FINISH,  // a struct weir_boot_image follows, with its `thread_` members and its start-up code
  WEIR_COUNT_RUNS,   // is no step of a load. Any node may ask, and gets a struct weir_runs.
};

struct weir_load_request {
  uint8_t zero;
  uint8_t step;
  uint16_t handlers;  // that the image has
  uint32_t offset;
  uint64_t digest;  // tells images apart
};

enum weir_load_status { WEIR_LOAD_OK, WEIR_LOAD_IS_THERE, WEIR_LOAD_NO_ARENA, WEIR_LOAD_NO_IDS, WEIR_LOAD_REFUSED };

struct weir_load_reply {
  uint32_t status;
  uint32_t number;  // of the image
  uint32_t arena;
  uint32_t arena_end;
};
