// The allocator of every kind of image. Apart from copying and clearing, each call takes a bounded time.
//
// Free chunks merge with their neighbours and are listed by size, in the manner of TLSF: each power of two has eight
// lists, and two levels of bitmaps find the next list that is not empty. Only headers are written, because touching the
// rest would cost simulated time and commit the simulator's memory.
#include <errno.h>
#include <malloc.h>
#include <stdatomic.h>
#include <stddef.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "posix.h"

// A free chunk also has its size in its last word, where the next chunk finds it.
struct chunk {
  size_t header;       // its size, with FREE and AFTER_FREE
  struct chunk* next;  // from here it is the user's, unless it is free
  struct chunk* previous;
};

enum { FREE = 1, AFTER_FREE = 2 };
enum { ALIGNMENT = 16, HEADER = sizeof(size_t), SMALLEST = 4 * sizeof(size_t) };
enum { LISTS_PER_ROW = 8, ROWS = sizeof(size_t) == 4 ? 26 : 32 };

#define LARGEST ((size_t)(sizeof(size_t) == 4 ? 0x7fff0000 : 1ULL << 36))

static struct {
  atomic_uint lock;
  uint32_t rows_in_use;
  // What sbrk() has given and no chunk holds. The chunk before it is never free, and has room for a header after it.
  uintptr_t rest, end;
  uintptr_t untouched;  // nothing from here to the end has been written
  size_t taken_bytes, used_bytes, free_chunks;
  uint8_t lists_in_use[ROWS];
  struct chunk* lists[ROWS * LISTS_PER_ROW];
} heap;

REPLACEABLE bool weir_new_heap_is_zero(void) { return false; }

// A handler that loses its CPU with the lock gets it back, since those that spin use up their slices.
static void lock(void) {
#ifdef __riscv_atomic
  while (atomic_exchange_explicit(&heap.lock, 1, memory_order_acquire) != 0) {
    while (atomic_load_explicit(&heap.lock, memory_order_relaxed) != 0) continue;
  }
#endif
}

static void unlock(void) { atomic_store_explicit(&heap.lock, 0, memory_order_release); }

static struct chunk* at(void* base, size_t offset) { return (struct chunk*)((char*)base + offset); }
static struct chunk* chunk_of(void* memory) { return (struct chunk*)((char*)memory - HEADER); }
static size_t size_of(const struct chunk* chunk) { return chunk->header & -(size_t)ALIGNMENT; }
static struct chunk* after(struct chunk* chunk) { return at(chunk, size_of(chunk)); }
static size_t* size_before(struct chunk* chunk) { return (size_t*)chunk - 1; }
static bool is_last(struct chunk* chunk) { return (uintptr_t)after(chunk) == heap.rest; }
static void resize(struct chunk* chunk, size_t size) { chunk->header = size | (chunk->header & AFTER_FREE); }

static size_t chunk_size(size_t bytes) {
  return bytes < SMALLEST - HEADER ? SMALLEST : (bytes + HEADER + ALIGNMENT - 1) & -(size_t)ALIGNMENT;
}

// In the first two rows, a list has one size.
static unsigned list_for(size_t size) {
  size_t units = size / ALIGNMENT;
  unsigned halvings = 0;
  // These cores have no instruction that counts bits, and the compiler's function for it is slower.
  for (; units >= 16 * LISTS_PER_ROW; units >>= 4) halvings += 4;
  for (; units >= 2 * LISTS_PER_ROW; units >>= 1) halvings++;
  return halvings * LISTS_PER_ROW + units;
}

static void list(struct chunk* chunk, size_t size) {
  const unsigned index = list_for(size);
  *chunk = (struct chunk){size | FREE, heap.lists[index], NULL};
  if (chunk->next != NULL) chunk->next->previous = chunk;
  heap.lists[index] = chunk;
  heap.lists_in_use[index / LISTS_PER_ROW] |= 1U << index % LISTS_PER_ROW;
  heap.rows_in_use |= 1U << index / LISTS_PER_ROW;
  heap.free_chunks++;
  *size_before(at(chunk, size)) = size;
  at(chunk, size)->header |= AFTER_FREE;
}

// Returns its size.
static size_t unlist(struct chunk* chunk) {
  heap.free_chunks--;
  if (chunk->next != NULL) chunk->next->previous = chunk->previous;
  if (chunk->previous != NULL) {
    chunk->previous->next = chunk->next;
    return size_of(chunk);
  }
  const unsigned index = list_for(size_of(chunk)), row = index / LISTS_PER_ROW;
  heap.lists[index] = chunk->next;
  if (chunk->next == NULL && (heap.lists_in_use[row] &= ~(1U << index % LISTS_PER_ROW)) == 0)
    heap.rows_in_use &= ~(1U << row);
  return size_of(chunk);
}

// Only some chunks of the size's own list are large enough, so a few are tried. All those of a later list are.
static struct chunk* find_free(size_t size) {
  if (heap.rows_in_use == 0) return NULL;
  const unsigned index = list_for(size);
  struct chunk* chunk = heap.lists[index];
  for (int tries = 8; chunk != NULL && tries > 0; tries--, chunk = chunk->next) {
    if (size_of(chunk) >= size) return chunk;
  }
  unsigned row = index / LISTS_PER_ROW, lists = heap.lists_in_use[row] & (~1U << index % LISTS_PER_ROW);
  if (lists == 0) {
    const uint32_t rows = heap.rows_in_use & (~1U << row);
    if (rows == 0) return NULL;
    row = __builtin_ctz(rows);
    lists = heap.lists_in_use[row];
  }
  return heap.lists[row * LISTS_PER_ROW + __builtin_ctz(lists)];
}

static void release(struct chunk* chunk) {
  struct chunk* next = after(chunk);
  size_t size = size_of(chunk);
  heap.used_bytes -= size;
  chunk->header |= FREE;  // even if it is merged, so that a second free() is caught
  if (chunk->header & AFTER_FREE) {
    chunk = at(chunk, -*size_before(chunk));
    size += unlist(chunk);
  }
  if ((uintptr_t)next == heap.rest) {
    heap.rest = (uintptr_t)chunk;
  } else {
    list(chunk, next->header & FREE ? size + unlist(next) : size);
  }
}

// Gives the second part, in use.
static struct chunk* split(struct chunk* chunk, size_t size) {
  at(chunk, size)->header = size_of(chunk) - size;
  resize(chunk, size);
  return after(chunk);
}

static void* trim(struct chunk* chunk, size_t size) {
  if (size_of(chunk) - size >= SMALLEST) release(split(chunk, size));
  return at(chunk, HEADER);
}

// Returns its size.
static size_t claim(struct chunk* chunk) {
  chunk->header = unlist(chunk);
  after(chunk)->header &= ~(size_t)AFTER_FREE;
  heap.used_bytes += chunk->header;
  return chunk->header;
}

// Someone else has called sbrk(), so the heap goes on elsewhere. A header that is never free ends the old part.
static void continue_at(uintptr_t start) {
  const ptrdiff_t room = (ptrdiff_t)(heap.end - heap.rest) - HEADER;
  if (room >= 0) {
    const size_t size = room >= SMALLEST ? room & -ALIGNMENT : 0;
    at((void*)heap.rest, size)->header = 0;
    if (size != 0) list((struct chunk*)heap.rest, size);
  }
  heap.rest = heap.untouched = start + (-(start + HEADER) & (ALIGNMENT - 1));
}

// Makes the rest hold that many bytes.
static bool reserve(size_t bytes) {
  for (ptrdiff_t lacking; (lacking = (ptrdiff_t)(heap.rest + bytes + HEADER - heap.end)) > 0;) {
    const uintptr_t start = (uintptr_t)weir_posix_sbrk(lacking);
    if (start == UINTPTR_MAX) return false;
    if (start != heap.end) continue_at(start);
    heap.end = start + lacking;
    heap.taken_bytes += lacking;
  }
  return true;
}

static void take_from_rest(size_t bytes) {
  heap.rest += bytes;
  heap.used_bytes += bytes;
  if (heap.untouched < heap.rest) heap.untouched = heap.rest;
}

// Past its first `*written` bytes, the result is as sbrk() gave it.
static void* allocate(size_t bytes, size_t* written) {
  const size_t size = chunk_size(bytes);
  *written = bytes;
  if (bytes > LARGEST) return NULL;
  struct chunk* chunk = find_free(size);
  if (chunk != NULL) {
    claim(chunk);
    return trim(chunk, size);
  }
  if (!reserve(size)) return NULL;
  chunk = (struct chunk*)heap.rest;
  chunk->header = size;
  if (heap.untouched - heap.rest < bytes) *written = heap.untouched - heap.rest;
  take_from_rest(size);
  return at(chunk, HEADER);
}

static bool resize_in_place(struct chunk* chunk, size_t size) {
  const size_t old_size = size_of(chunk);
  struct chunk* next = after(chunk);
  if (size > old_size && is_last(chunk)) {
    if (!reserve(size - old_size) || !is_last(chunk)) return false;
    take_from_rest(size - old_size);
    resize(chunk, size);
  } else if (size > old_size) {
    if (!(next->header & FREE) || old_size + size_of(next) < size) return false;
    resize(chunk, old_size + claim(next));
  }
  trim(chunk, size);
  return true;
}

static void* unlock_and_give(void* memory) {
  unlock();
  if (memory == NULL) errno = ENOMEM;
  return memory;
}

REPLACEABLE void* malloc(size_t bytes) {
  lock();
  return unlock_and_give(allocate(bytes, &(size_t){0}));
}

REPLACEABLE void free(void* memory) {
  if (memory == NULL) return;
  if (chunk_of(memory)->header & FREE) abort();
  lock();
  release(chunk_of(memory));
  unlock();
}

// By these, `weir run --check` knows that a program has not replaced the two.
void* weir_libc_malloc(size_t bytes) __attribute__((alias("malloc"), copy(malloc)));
void weir_libc_free(void* memory) __attribute__((alias("free"), copy(free)));

REPLACEABLE void* calloc(size_t count, size_t each) {
  size_t bytes = 0, written = 0;
  if (__builtin_mul_overflow(count, each, &bytes)) bytes = SIZE_MAX;
  lock();
  void* memory = unlock_and_give(allocate(bytes, &written));
  return memory != NULL ? memset(memory, 0, weir_new_heap_is_zero() ? written : bytes) : NULL;
}

REPLACEABLE size_t malloc_usable_size(void* memory) { return memory != NULL ? size_of(chunk_of(memory)) - HEADER : 0; }

REPLACEABLE void* realloc(void* memory, size_t bytes) {
  if (memory == NULL || bytes > LARGEST) return malloc(bytes);
  if (bytes == 0) {
    free(memory);
    return NULL;
  }
  lock();
  const bool stays = resize_in_place(chunk_of(memory), chunk_size(bytes));
  unlock();
  if (stays) return memory;
  void* moved = malloc(bytes);
  if (moved == NULL) return NULL;
  memcpy(moved, memory, size_of(chunk_of(memory)) - HEADER);
  free(memory);
  return moved;
}

static void* allocate_aligned(size_t alignment, size_t bytes) {
  if ((alignment & (alignment - 1)) != 0 || alignment > LARGEST) {
    errno = EINVAL;
    return NULL;
  }
  if (alignment <= ALIGNMENT || bytes > LARGEST) return malloc(bytes);
  lock();
  char* memory = allocate(chunk_size(bytes) + alignment + SMALLEST, &(size_t){0});
  if (memory == NULL) return unlock_and_give(NULL);
  struct chunk* chunk = split(chunk_of(memory), SMALLEST + (-(uintptr_t)(memory + SMALLEST) & (alignment - 1)));
  release(chunk_of(memory));
  return unlock_and_give(trim(chunk, chunk_size(bytes)));
}

REPLACEABLE void* memalign(size_t alignment, size_t bytes) { return allocate_aligned(alignment, bytes); }

REPLACEABLE void* aligned_alloc(size_t alignment, size_t bytes) { return allocate_aligned(alignment, bytes); }

// picolibc's would bring its malloc() in.
REPLACEABLE struct mallinfo mallinfo(void) {
  return (struct mallinfo){.arena = heap.taken_bytes,
                           .ordblks = heap.free_chunks,
                           .uordblks = heap.used_bytes,
                           .fordblks = heap.taken_bytes - heap.used_bytes};
}
