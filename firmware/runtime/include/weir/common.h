// What host programs and handlers share. Its structs have one layout on both, so they can be a handler's arguments.
#pragma once

#ifndef __cplusplus
#include <stdatomic.h>
#endif
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include <weir/abi/disk.h>
#include <weir/abi/memory_map.h>
#include <weir/abi/packet.h>

#ifdef __cplusplus
#define WEIR_BEGIN_C extern "C" {
#define WEIR_END_C }
#define WEIR_EXTERN extern "C"
#define WEIR_STATIC_ASSERT static_assert
#else
#define WEIR_BEGIN_C
#define WEIR_END_C
#define WEIR_EXTERN
#define WEIR_STATIC_ASSERT _Static_assert
#endif

WEIR_BEGIN_C

#define WEIR_REGISTER(base, offset) (*(volatile uint32_t*)(uintptr_t)((base) + (offset)))

// Keeps the compiler from moving loads and stores across it.
#define WEIR_BARRIER() __asm__ volatile("" : : : "memory")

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

// A stream that a host has opened, for a handler to fill.
struct weir_stream_name {
  weir_node node;  // of its reader
  uint16_t low;    // 8 bits of the name
  uint32_t high;   // the other 32
};

#define weir_min(a, b)                 \
  __extension__({                      \
    const __typeof__(a) weir_a = (a);  \
    const __typeof__(b) weir_b = (b);  \
    weir_a < weir_b ? weir_a : weir_b; \
  })

// A node or a multicast group, by its name in the system file. weir_node_named() ends the run if there is none.
bool weir_find_node(const char* name, weir_node* node);
weir_node weir_node_named(const char* name);

// Adds to a metric in result.json.
void weir_metric(const char* name, int64_t amount);

// Prints the message and a newline to stderr, and ends the run as failed.
__attribute__((noreturn)) void weir_fail(const char* message);

// For input that the program cannot work with. Weir prints the cause and exits with 2, and writes no results.
__attribute__((noreturn)) void weir_refuse(const char* cause);

// A count of 64 bits that CPUs share. On RV32 it is faster than an _Atomic uint64_t, which takes a lock.
struct weir_counter {
  uint32_t low;
  uint32_t high;
};

static inline void weir_counter_add(struct weir_counter* counter, uint32_t amount) {
  if (__atomic_fetch_add(&counter->low, amount, __ATOMIC_RELAXED) > UINT32_MAX - amount)
    __atomic_fetch_add(&counter->high, 1, __ATOMIC_RELAXED);
}

// Exact when no addition is under way. During one that carries, it can be 2^32 short.
static inline uint64_t weir_counter_read(const struct weir_counter* counter) {
  const uint64_t high = __atomic_load_n(&counter->high, __ATOMIC_SEQ_CST);
  return high << 32 | __atomic_load_n(&counter->low, __ATOMIC_SEQ_CST);
}

WEIR_END_C
