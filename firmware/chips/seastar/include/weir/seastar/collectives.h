// Barrier and allreduce that run on the NICs, among all the ranks of a job.
//
// Rendezvous on the NIC has no calls: the firmware uses it for every long put, if the system says so.
#pragma once

#include <stdbool.h>
#include <stdint.h>

#define SEASTAR_REDUCE_BYTES 16
#define SEASTAR_TREE_CHILDREN 4

enum seastar_type {
  SEASTAR_INT32,
  SEASTAR_UINT32,
  SEASTAR_INT64,
  SEASTAR_UINT64,
  SEASTAR_FLOAT,
  SEASTAR_DOUBLE,
};

static inline uint32_t seastar_type_bytes(uint32_t type) {
  return type == SEASTAR_INT32 || type == SEASTAR_UINT32 || type == SEASTAR_FLOAT ? 4 : 8;
}

enum seastar_operation {
  SEASTAR_SUM,
  SEASTAR_PRODUCT,
  SEASTAR_MIN,
  SEASTAR_MAX,
  SEASTAR_AND,  // these three are bitwise, and for integers alone
  SEASTAR_OR,
  SEASTAR_XOR,
};

// Whether the system has them, which is in NIC mode with `collectives`. Call PtlNIInit first.
bool seastar_has_collectives(void);

// Every rank calls these in the same order, once all have called PtlNIInit. They give an enum seastar_status, which
// is 0 for success. The `count` values fill at most SEASTAR_REDUCE_BYTES, and are replaced by the result.
int seastar_barrier(void);
int seastar_allreduce(void* values, uint32_t count, enum seastar_type type, enum seastar_operation operation);
// For a caller that has work to do meanwhile. Its function takes the place of weir_wait_for_change().
typedef void seastar_waiter(const volatile uint32_t* word, uint32_t value);
int seastar_allreduce_with(seastar_waiter* wait, void* values, uint32_t count, enum seastar_type type,
                           enum seastar_operation operation);

// The command behind them. Values go up a tree of processes, and the result comes down it.
struct seastar_member {
  uint16_t node;
  uint16_t pid;
};

struct seastar_collective {
  uint64_t values[SEASTAR_REDUCE_BYTES / 8];
  struct seastar_member parent;
  struct seastar_member children[SEASTAR_TREE_CHILDREN];
  uint8_t child_count;
  uint8_t place;  // among the parent's children; SEASTAR_TREE_CHILDREN for the root
  uint8_t count;
  uint8_t type;
  uint8_t operation;
};
