// Pools of equal entries, named by handles. An entry is first touched when it is first taken.
//
// Every entry starts with its own handle. In a free one that has no kind, and its index is that of the next free one.
#pragma once

#include <stddef.h>

#include <weir/portals_core.h>

#define NO_INDEX PORTALS_MOST_ENTRIES
#define ONE_GENERATION (1U << PORTALS_INDEX_BITS)
#define GENERATIONS ((1U << PORTALS_KIND_SHIFT) - ONE_GENERATION)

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

static inline uint32_t* pool_handle(const struct pool* pool, uint32_t index) {
  return (uint32_t*)(pool->entries + (size_t)index * pool->entry_bytes);
}

static inline bool pool_is_live(const struct pool* pool, uint32_t index) {
  return *pool_handle(pool, index) >> PORTALS_KIND_SHIFT != 0;
}

// Null for a handle that is stale, of another kind, or made up. The caller knows the size, which saves a load.
static inline void* pool_find(const struct pool* pool, size_t entry_bytes, uint32_t handle) {
  const uint32_t index = portals_index(handle);
  if (handle >> PORTALS_KIND_SHIFT == 0 || index >= pool->touched) return NULL;
  uint32_t* entry = (uint32_t*)(pool->entries + index * entry_bytes);
  return *entry == handle ? entry : NULL;
}

static inline bool pool_is_full(const struct pool* pool) { return pool->live >= pool->limit; }

// The pool must not be full.
static inline uint16_t pool_take(struct pool* pool) {
  const bool is_new = pool->free == NO_INDEX;
  const uint16_t index = is_new ? pool->touched++ : pool->free;
  uint32_t* handle = pool_handle(pool, index);
  if (!is_new) pool->free = (uint16_t)portals_index(*handle);
  *handle = (uint32_t)pool->kind << PORTALS_KIND_SHIFT | (is_new ? 0 : *handle & GENERATIONS) | index;
  ++pool->live;
  return index;
}

static inline void pool_give_back(struct pool* pool, uint16_t index) {
  uint32_t* handle = pool_handle(pool, index);
  *handle = ((*handle + ONE_GENERATION) & GENERATIONS) | pool->free;
  pool->free = index;
  --pool->live;
}
