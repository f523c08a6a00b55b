// What MPI's ranks and the handler `collectives` say to each other. handlers/collectives/README.md describes it.
#pragma once

#include <weir/common.h>

#define COLLECTIVE_HANDLER "collectives"

// All but the first are invoked with the receiver's number for the group in place of a reply queue.
enum collective_kind {
  COLLECTIVE_OPEN,     // has a struct collective_plan. The reply is the new group's number in 16 bits, or 0
  COLLECTIVE_PART,     // a child's share of a chunk
  COLLECTIVE_RESULT,   // the whole chunk, from the parent. A rank gets just its data, as a plain message
  COLLECTIVE_BOUNCE,   // the same, from the top switch to itself
  COLLECTIVE_LEAVE,    // a child has had all its results, and will send no more
  COLLECTIVE_DISCARD,  // the group was never used
};

enum collective_operation {
  COLLECTIVE_PASS,  // at most one part has data, and that is the result
  COLLECTIVE_MAX,
  COLLECTIVE_MIN,
  COLLECTIVE_SUM,
  COLLECTIVE_PROD,
  COLLECTIVE_LAND,
  COLLECTIVE_LOR,
  COLLECTIVE_LXOR,
  COLLECTIVE_BAND,
  COLLECTIVE_BOR,
  COLLECTIVE_BXOR,
  COLLECTIVE_OPERATIONS
};

enum collective_type {
  COLLECTIVE_INT8,
  COLLECTIVE_INT16,
  COLLECTIVE_INT32,
  COLLECTIVE_INT64,
  COLLECTIVE_UINT8,
  COLLECTIVE_UINT16,
  COLLECTIVE_UINT32,
  COLLECTIVE_UINT64,
  COLLECTIVE_FLOAT,
  COLLECTIVE_DOUBLE,
  // A value, and with no gap a 32-bit index. Of these, MAX and MIN are MPI_MAXLOC and MPI_MINLOC.
  COLLECTIVE_INT16_INDEX,
  COLLECTIVE_INT32_INDEX,
  COLLECTIVE_INT64_INDEX,
  COLLECTIVE_FLOAT_INDEX,
  COLLECTIVE_DOUBLE_INDEX,
  COLLECTIVE_TYPES
};

// The size of every type divides this.
#define COLLECTIVE_GRANULE 48

// The arguments of each invocation.
struct collective_packet {
  uint8_t kind;
  uint8_t slot;  // the chunk's number, modulo the window
  uint8_t operation;
  uint8_t type;
  uint32_t vector_bytes;  // of the whole call, so that ranks that disagree are found out
  uint16_t child;         // the sender's place among the group's children
  uint16_t reply_queue;   // a rank's queue for the result, or a switch's number for the group
  uint8_t reply_handler;  // a switch's ID of the handler, or 0 from a rank
  bool wants_data;        // otherwise the result comes empty
  uint16_t length;        // of the data
  _Alignas(8) char data[];
};

// Where a rank or a switch sends its parts.
struct collective_parent {
  struct weir_handler handler;
  uint16_t group;  // 0 if there is no parent
  uint16_t child;
  uint16_t children;
};

// All children send a chunk of a long reduction to the same CPU, which then finds their sum in its cache. That would
// leave CPUs idle if the vector had few chunks, or if the parts of a few chunks could fill the switch's buffers.
static inline uint8_t collective_cpu(const struct collective_parent* parent, uint32_t chunk_bytes,
                                     const struct collective_packet* part) {
  enum { MOST_CHILDREN = 6, LEAST_CHUNKS_FOR_A_CPU = 2 };
  const uint32_t cpus = parent->handler.cpus;
  const bool is_long = part->vector_bytes >= LEAST_CHUNKS_FOR_A_CPU * cpus * chunk_bytes;
  return is_long && part->operation != COLLECTIVE_PASS && parent->children <= MOST_CHILDREN ? part->slot % cpus
                                                                                            : WEIR_ANY_CPU;
}

// One switch's share of a communicator's tree, which is called a group.
struct collective_plan {
  struct collective_parent parent;
  struct weir_handler self;
  uint16_t children;
  uint16_t window;       // a child sends chunk n only once it has the result of chunk n - window
  uint16_t chunk_bytes;  // at most; a multiple of the granule
};
