// What host programs and handlers share. Its structs have one layout on both, so they can be a handler's arguments.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include <weir/abi/disk.h>
#include <weir/abi/memory_map.h>
#include <weir/abi/packet.h>

#define WEIR_REGISTER(base, offset) (*(volatile uint32_t*)(uintptr_t)((base) + (offset)))

#define WEIR_MAX_STREAM_BYTES ((uint32_t)(WEIR_STREAM_END - WEIR_STREAM_BASE))

typedef uint16_t weir_node;

// A file on a storage node.
struct weir_file {
  uint64_t size;  // when it was opened
  weir_node node;
  uint16_t number;
};

// A handler on one node.
struct weir_handler {
  weir_node node;
  uint8_t id;
  uint8_t cpus;  // that the node has
};

#define weir_min(a, b)                 \
  __extension__({                      \
    const __typeof__(a) weir_a = (a);  \
    const __typeof__(b) weir_b = (b);  \
    weir_a < weir_b ? weir_a : weir_b; \
  })

// Adds to a metric in result.json.
void weir_metric(const char* name, int64_t amount);

// Prints the message and a newline to stderr, and ends the run as failed.
_Noreturn void weir_fail(const char* message);
