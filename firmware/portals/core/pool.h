// Pools of equal entries, named by handles. An entry is first touched when it is first taken.
#pragma once

#include <stddef.h>

#include <weir/portals_core.h>

#define NO_INDEX 0xffff

// How every entry starts.
struct slot {
  uint16_t generation;  // odd while it is in use
  uint16_t next;        // among the free ones; its user's otherwise
};

struct pool {
  char* entries;
  uint16_t entry_bytes;
  uint16_t kind;
  uint16_t capacity;
  uint16_t limit;  // on `live`
  uint16_t live;
  uint16_t touched;
  uint16_t free;
};

static inline void* pool_at(const struct pool* pool, uint32_t index) {
  return pool->entries + (size_t)index * pool->entry_bytes;
}

static inline bool pool_is_live(const struct pool* pool, uint32_t index) {
  return index < pool->touched && (((const struct slot*)pool_at(pool, index))->generation & 1);
}

static inline uint32_t pool_handle(const struct pool* pool, uint32_t index) {
  const uint32_t generations = 1U << (PORTALS_KIND_SHIFT - PORTALS_INDEX_BITS);
  const uint32_t generation = ((const struct slot*)pool_at(pool, index))->generation / 2 % generations;
  return (uint32_t)pool->kind << PORTALS_KIND_SHIFT | generation << PORTALS_INDEX_BITS | index;
}

// Null for a handle that is stale, of another kind, or made up.
static inline void* pool_find(const struct pool* pool, uint32_t handle) {
  const uint32_t index = portals_index(handle);
  return pool_is_live(pool, index) && pool_handle(pool, index) == handle ? pool_at(pool, index) : NULL;
}

static inline bool pool_is_full(const struct pool* pool) { return pool->live >= pool->limit; }

// The pool must not be full.
static inline uint16_t pool_take(struct pool* pool) {
  const bool is_new = pool->free == NO_INDEX;
  const uint16_t index = is_new ? pool->touched++ : pool->free;
  struct slot* slot = pool_at(pool, index);
  if (!is_new) pool->free = slot->next;
  slot->generation = is_new ? 1 : slot->generation + 1;
  ++pool->live;
  return index;
}

static inline void pool_give_back(struct pool* pool, uint16_t index) {
  struct slot* slot = pool_at(pool, index);
  ++slot->generation;
  slot->next = pool->free;
  pool->free = index;
  --pool->live;
}
