#include "memory.h"

#include <unistd.h>

// For the threads, channels and frame headers that each hart may yet need.
#define RESERVE_BYTES_PER_HART (1 << 20)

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

void* allocate_if_plenty(size_t bytes) { return take_from_heap(bytes, (size_t)hart_count() * RESERVE_BYTES_PER_HART); }
