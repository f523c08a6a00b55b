// What the hosts and the handlers of a reduction agree on.
//
// A vector travels as the arguments of an invocation, and fills them. If it is longer than the MTU, it goes in pieces
// that are reduced apart. An invocation's reply queue is its piece's number, as is the queue that a result comes to.
#pragma once

#include <weir/common.h>

enum { ELEMENTS = 128, MOST_PIECES = ELEMENTS * sizeof(uint32_t) / WEIR_MIN_MTU };

enum kind { KIND_ONE, KIND_ALL, KIND_DISTRIBUTED, KINDS };

// Elements from `begin` up to `end`.
struct span {
  uint32_t begin;
  uint32_t end;
};

// Empty if they do not meet.
static inline struct span overlap(struct span a, struct span b) {
  const uint32_t begin = a.begin > b.begin ? a.begin : b.begin;
  const uint32_t end = weir_min(a.end, b.end);
  return (struct span){begin, begin < end ? end : begin};
}

static inline uint32_t bytes_in(struct span span) { return (span.end - span.begin) * sizeof(uint32_t); }

static inline struct span piece_span(uint32_t piece, uint32_t mtu) {
  const uint32_t elements = mtu / sizeof(uint32_t);
  return overlap((struct span){piece * elements, (piece + 1) * elements}, (struct span){0, ELEMENTS});
}

// A piece keeps to one CPU, whose cache holds its running result.
static inline uint8_t piece_cpu(uint32_t piece, struct weir_handler handler) { return (uint8_t)(piece % handler.cpus); }

// Where a switch sends a vector: to a handler, or to a host if `cpus` is 0.
struct target {
  struct weir_handler handler;
  struct span wanted;  // the part of the result that goes this way
};

// The arguments of reduce_plan, whose stream is a struct target for each child.
struct switch_plan {
  uint32_t operation;
  struct target parent;  // the root's is host 0, or its own reduce_spread
};
