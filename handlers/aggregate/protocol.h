// What the workers and the switch send each other.
#pragma once

#include <stddef.h>
#include <stdint.h>

enum { PIECES_QUEUE = 1, SUMS_QUEUE = 2 };
enum { MOST_WORKERS = 64, SLOTS = 32, CHUNK_VALUES = 256 };

// A vector is cut into chunks, and chunk n uses slot n % SLOTS. This is one worker's piece of a chunk, or the sum of
// all.
struct piece {
  uint32_t chunk;
  uint16_t worker;
  uint16_t workers;
  uint32_t values[CHUNK_VALUES];  // fewer in the last chunk
};

static inline uint32_t piece_bytes(uint32_t values) { return offsetof(struct piece, values) + 4 * values; }
