// What the receiving host and its NIC agree on.
#pragma once

#include <stdint.h>

#include <weir/common.h>

enum { DATA_QUEUE = 1, NOTICE_QUEUE = 2 };
enum { DATATYPE_REGION, TARGET_REGION };

// As MPI_Type_vector: `size` bytes in blocks, whose starts are `stride` bytes apart. The last block may be short.
struct datatype {
  uint32_t size;
  uint32_t block;
  uint32_t stride;
};

typedef void byte_mover(uint32_t to, const uint8_t* from, uint32_t bytes);

// Moves the bytes that lie at `offset` of the packed message to their places. Both modes use this.
static inline void unpack(struct datatype type, uint32_t offset, const uint8_t* bytes, uint32_t length,
                          byte_mover* move) {
  if (offset >= type.size) return;
  const uint8_t* end = bytes + weir_min(length, type.size - offset);
  uint32_t start = offset / type.block * type.stride;
  for (uint32_t within = offset % type.block; bytes != end; start += type.stride, within = 0) {
    const uint32_t count = weir_min(type.block - within, (uint32_t)(end - bytes));
    move(start + within, bytes, count);
    bytes += count;
  }
}
