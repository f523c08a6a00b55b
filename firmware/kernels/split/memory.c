#include "memory.h"

#include <unistd.h>

// What is kept back: for channels, messages and frame headers, and for each thread's stack and buffer.
#define RESERVE_BYTES (4 << 20)
#define RESERVE_BYTES_PER_THREAD (32 << 10)

static size_t reserve_bytes;

void memory_reserve_for(uint32_t threads) {
  reserve_bytes = RESERVE_BYTES + (size_t)threads * RESERVE_BYTES_PER_THREAD;
}

static void* take_from_heap(size_t bytes, size_t reserve) {
  static atomic_uint heap_lock;
  lock(&heap_lock);
  const size_t gap = -(uintptr_t)sbrk(0) % LINE_BYTES;
  char* start = sbrk((ptrdiff_t)(gap + bytes + reserve));
  const bool fits = start != (char*)-1;
  if (fits) sbrk(-(ptrdiff_t)reserve);
  unlock(&heap_lock);
  return fits ? start + gap : NULL;
}

void* allocate(size_t bytes) {
  void* memory = take_from_heap(bytes, 0);
  if (!memory) weir_fail("out of memory: raise this node's memory.size, or lower `cache` or `threads`");
  return memory;
}

void* allocate_if_plenty(size_t bytes) { return take_from_heap(bytes, reserve_bytes); }
