// picolibc's malloc() writes every byte that it gives, which costs simulated time and commits the simulator's memory.
// This one writes only headers. Free chunks merge with their neighbours, and are listed by the logarithm of their size.
#include <errno.h>
#include <malloc.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

// A program may bring its own.
#define REPLACEABLE __attribute__((weak))

enum { HEADER = 16, SMALLEST = 32, LISTS = 32, LARGEST = INT32_MAX };

// Others call sbrk() too, so the heap is in runs of chunks. Each run ends with a header of size 0.
struct chunk {
  uint32_t size;         // with the header
  uint32_t size_before;  // 0 for the first of a run
  bool is_free;
  _Alignas(HEADER) struct chunk* next;  // from here it is the user's, unless it is free
  struct chunk** link;
};

static struct chunk* lists[LISTS];
static struct chunk* last_end;
static size_t heap_bytes;

static struct chunk* at(void* base, ptrdiff_t offset) { return (struct chunk*)((char*)base + offset); }
static struct chunk* after(struct chunk* chunk) { return at(chunk, chunk->size); }
static struct chunk* before(struct chunk* chunk) { return at(chunk, -(ptrdiff_t)chunk->size_before); }
static unsigned list_for(uint32_t size) { return 31 - (unsigned)__builtin_clz(size); }

static uint32_t chunk_size(size_t bytes) {
  return bytes < SMALLEST - HEADER ? SMALLEST : (uint32_t)(bytes + 2 * HEADER - 1) / HEADER * HEADER;
}

static void resize(struct chunk* chunk, uint32_t size) {
  chunk->size = size;
  after(chunk)->size_before = size;
}

static struct chunk* claim(struct chunk* chunk) {
  chunk->is_free = false;
  *chunk->link = chunk->next;
  if (chunk->next != NULL) chunk->next->link = chunk->link;
  return chunk;
}

static void absorb_next(struct chunk* chunk) {
  if (after(chunk)->is_free) resize(chunk, chunk->size + claim(after(chunk))->size);
}

static void release(struct chunk* chunk) {
  absorb_next(chunk);
  if (chunk->size_before != 0 && before(chunk)->is_free) {
    const uint32_t size = chunk->size;
    chunk = claim(before(chunk));
    resize(chunk, chunk->size + size);
  }
  chunk->is_free = true;
  chunk->link = &lists[list_for(chunk->size)];
  chunk->next = *chunk->link;
  if (chunk->next != NULL) chunk->next->link = &chunk->next;
  *chunk->link = chunk;
}

// Gives the second part, in use.
static struct chunk* split(struct chunk* chunk, uint32_t size) {
  const uint32_t rest = chunk->size - size;
  resize(chunk, size);
  resize(after(chunk), rest);
  after(chunk)->is_free = false;
  return after(chunk);
}

static void* trim(struct chunk* chunk, uint32_t size) {
  if (chunk->size - size >= SMALLEST) release(split(chunk, size));
  return at(chunk, HEADER);
}

static bool ends_heap(struct chunk* end) { return end == last_end && sbrk(0) == at(end, HEADER); }

// For the last chunk of the heap, or the header that ends it.
static bool extend(struct chunk* chunk, uint32_t size) {
  if (sbrk(size - chunk->size) == (void*)-1) return false;
  heap_bytes += size - chunk->size;
  resize(chunk, size);
  last_end = after(chunk);
  return true;
}

// All of the result past its first `*dirty` bytes is zero.
static void* allocate(size_t bytes, size_t* dirty) {
  const uint32_t size = chunk_size(bytes);
  *dirty = bytes;
  if (bytes > LARGEST) return NULL;
  for (unsigned list = list_for(size); list < LISTS; ++list) {
    for (struct chunk* chunk = lists[list]; chunk != NULL; chunk = chunk->next) {
      if (chunk->size >= size) return trim(claim(chunk), size);
    }
  }
  if (last_end == NULL || !ends_heap(last_end)) {
    const size_t padding = -(uintptr_t)sbrk(0) % HEADER;
    void* run = sbrk((ptrdiff_t)padding + HEADER);
    if (run == (void*)-1) return NULL;
    last_end = at(run, (ptrdiff_t)padding);
  }
  struct chunk* chunk = before(last_end)->is_free ? claim(before(last_end)) : last_end;
  if (chunk->size < bytes) *dirty = chunk->size;
  if (extend(chunk, size)) return at(chunk, HEADER);
  if (chunk != last_end) release(chunk);
  return NULL;
}

static void* or_no_memory(void* memory) {
  if (memory == NULL) errno = ENOMEM;
  return memory;
}

REPLACEABLE void* malloc(size_t bytes) { return or_no_memory(allocate(bytes, &(size_t){0})); }

REPLACEABLE void free(void* memory) {
  if (memory == NULL) return;
  if (at(memory, -HEADER)->is_free) abort();
  release(at(memory, -HEADER));
}

REPLACEABLE void* calloc(size_t count, size_t each) {
  size_t bytes = 0;
  size_t dirty = 0;
  void* memory = __builtin_mul_overflow(count, each, &bytes) ? NULL : allocate(bytes, &dirty);
  return memory != NULL ? memset(memory, 0, dirty) : or_no_memory(NULL);
}

REPLACEABLE void* realloc(void* memory, size_t bytes) {
  if (memory == NULL || bytes > LARGEST) return malloc(bytes);
  struct chunk* chunk = at(memory, -HEADER);
  const uint32_t size = chunk_size(bytes);
  const size_t old_bytes = chunk->size - HEADER;
  absorb_next(chunk);
  if (chunk->size >= size || (ends_heap(after(chunk)) && extend(chunk, size))) return trim(chunk, size);
  trim(chunk, (uint32_t)old_bytes + HEADER);
  void* moved = malloc(bytes);
  if (moved == NULL) return NULL;
  memcpy(moved, memory, old_bytes);
  release(chunk);
  return moved;
}

REPLACEABLE void* memalign(size_t alignment, size_t bytes) {
  if ((alignment & (alignment - 1)) != 0) {
    errno = EINVAL;
    return NULL;
  }
  if (alignment <= HEADER || bytes > LARGEST) return malloc(bytes);
  char* memory = allocate(chunk_size(bytes) + alignment + SMALLEST, &(size_t){0});
  if (memory == NULL) return or_no_memory(NULL);
  struct chunk* front = at(memory, -HEADER);
  struct chunk* chunk = split(front, (uint32_t)(SMALLEST + -(uintptr_t)(memory + SMALLEST) % alignment));
  release(front);
  return trim(chunk, chunk_size(bytes));
}

REPLACEABLE void* aligned_alloc(size_t alignment, size_t bytes) { return memalign(alignment, bytes); }

REPLACEABLE size_t malloc_usable_size(void* memory) { return memory != NULL ? at(memory, -HEADER)->size - HEADER : 0; }

// picolibc's would bring its malloc() in.
REPLACEABLE struct mallinfo mallinfo(void) {
  struct mallinfo info = {.arena = heap_bytes};
  for (unsigned list = 0; list < LISTS; ++list) {
    for (const struct chunk* chunk = lists[list]; chunk != NULL; chunk = chunk->next) {
      info.fordblks += chunk->size;
      ++info.ordblks;
    }
  }
  info.uordblks = info.arena - info.fordblks;
  return info;
}
