// Memory is taken from the heap once, and then reused through pools.
#pragma once

#include "runtime.h"

// Zeroed, aligned to a line, and never freed. Ends the run if the node's memory is too small.
void* allocate(size_t bytes);

void memory_reserve_for(uint32_t threads);

// Null if it would cut into the reserve. For caches, and for what clients can make the server hold.
void* allocate_if_plenty(size_t bytes);

// Objects of one size. Each hart has its own list, last in and first out, so what it takes is likely to be in its
// cache.
struct pool {
  struct {
    _Alignas(LINE_BYTES) void* first;
  } of_hart[WEIR_CLUSTER_MAX_HARTS];
};

static inline void* pool_take_or(struct pool* pool, void* (*otherwise)(size_t), size_t bytes) {
  void** first = &pool->of_hart[this_hart()].first;
  void* object = *first;
  if (!object) return otherwise(bytes);
  *first = *(void**)object;
  return object;
}

static inline void* pool_take(struct pool* pool, size_t bytes) { return pool_take_or(pool, allocate, bytes); }

static inline void pool_give(struct pool* pool, void* object) {
  void** first = &pool->of_hart[this_hart()].first;
  *(void**)object = *first;
  *first = object;
}
