// Mistakes with memory that any kind of program can make. Each is made only if `wrong`, and is otherwise its correct
// twin. A comment names each line that a report must show.
#pragma once

#include <malloc.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

// The program's way to send.
static void send_out(const void* data, uint32_t length);

#define TRIAL __attribute__((noipa)) static void

// The compiler cannot see through it, and so keeps every mistake.
__attribute__((noipa)) static void* hide(void* pointer) { return pointer; }

static void* volatile kept;

// NOLINTBEGIN(clang-analyzer-unix.Malloc): they are on purpose.
TRIAL one_past(bool wrong) {
  volatile char* block = hide(malloc(10));  // one_past allocates
  block[9 + wrong] = 1;                     // one_past
  free((void*)block);
}

TRIAL full_chunk(bool wrong) {
  const size_t bytes = 48 - sizeof(size_t);  // which leaves no padding
  volatile char* block = hide(calloc(bytes, 1));
  void* next = hide(malloc(8));
  (void)block[bytes - 1 + wrong];  // full_chunk
  free(next);
  free((void*)block);
}

TRIAL before_start(bool wrong) {
  volatile int* block = hide(calloc(4, sizeof(int)));
  (void)block[-wrong];  // before_start
  free((void*)block);
}

TRIAL half_outside(bool wrong) {
  volatile uint32_t* block = hide(calloc(wrong ? 6 : 8, 1));
  (void)block[1];  // half_outside
  free((void*)block);
}

TRIAL long_copy(bool wrong) {
  static char source[128];
  char* block = hide(malloc(100));
  memcpy(block, hide(source), (size_t)hide((void*)100) + wrong);  // long_copy
  free(hide(block));
}

TRIAL open_string(bool wrong) {
  char* text = hide(malloc(24));
  memset(text, 'a', 24);
  if (!wrong) text[21] = '\0';
  kept = (void*)strlen(hide(text));  // open_string
  free(text);
}

TRIAL shrunk(bool wrong) {
  volatile char* block = hide(realloc(hide(calloc(200, 1)), 50));
  (void)block[49 + wrong];  // shrunk
  free((void*)block);
}

TRIAL aligned(bool wrong) {
  volatile char* block = hide(aligned_alloc(256, 512));
  block[511 + wrong] = 1;  // aligned
  free((void*)block);
}

TRIAL usable(bool wrong) {
  volatile char* block = hide(malloc(5));
  block[wrong ? 5 : malloc_usable_size((void*)block) - 1] = 1;  // usable
  free((void*)block);
}

TRIAL after_free(bool wrong) {
  volatile int* block = hide(calloc(16, sizeof(int)));  // after_free allocates
  if (wrong) free(hide((void*)block));                  // after_free frees
  (void)block[8];                                       // after_free
  if (!wrong) free((void*)block);
}

TRIAL after_move(bool wrong) {
  volatile char* old = hide(calloc(32, 1));
  void* next = hide(malloc(32));
  volatile char* moved = hide(realloc(hide((void*)old), 4000));  // after_move frees
  (void)(wrong ? old : moved)[20];                               // after_move
  free((void*)moved);
  free(next);
}

TRIAL twice(bool wrong) {
  void* block = hide(malloc(24));  // twice allocates
  free(hide(block));               // twice frees
  free(wrong ? block : NULL);      // twice
  hide(NULL);
}

TRIAL middle(bool wrong) {
  char* block = hide(calloc(64, 1));
  free(hide(block + 16 * wrong));  // middle
  hide(NULL);
}

TRIAL lost(bool wrong) {
  kept = malloc(40);  // lost
  if (wrong) kept = NULL;
}

// The twin is held only by a pointer into its middle, from another block.
TRIAL lost_ring(bool wrong) {
  void** first = hide(malloc(32));  // lost_ring
  void** second = hide(malloc(32));
  first[0] = second + 1;
  second[0] = first;
  static void* volatile ring;
  ring = wrong ? NULL : first;
  hide(ring);
}

struct record {
  uint8_t kind;
  uint32_t value;
};

TRIAL padding(bool wrong) {
  struct record record;
  if (!wrong) memset(hide(&record), 0, sizeof record);
  record.kind = 1;
  record.value = 2;
  send_out(&record, sizeof record);  // padding
}

TRIAL half_filled(bool wrong) {
  char* block = hide(malloc(64));  // half_filled allocates
  memset(block, 1, 64 - 4 * wrong);
  send_out(block, 64);  // half_filled
  free(block);
}

// Bytes that were never written may be copied, and are then still not written.
TRIAL copied(bool wrong) {
  static uint32_t copy[4];
  volatile uint32_t* words = hide(malloc(sizeof copy));
  words[0] = words[1] = words[3] = 7;
  words = hide(realloc((void*)words, 3000));
  for (int i = 0; i < 4; i++) copy[i] = words[i];
  send_out(copy, wrong ? 16 : 8);  // copied
  free((void*)words);
}
// NOLINTEND(clang-analyzer-unix.Malloc)

// clang-format off
#define MEMORY_TRIALS(X) \
  X(one_past) X(full_chunk) X(before_start) X(half_outside) X(long_copy) X(open_string) X(shrunk) X(aligned) \
  X(usable) X(after_free) X(after_move) X(twice) X(middle) X(lost) X(lost_ring) X(padding) X(half_filled) X(copied)
// clang-format on

// The request is "+name" for a mistake, or "-" for all the twins.
static void try_memory(const char* request) {
#define TRY(name) \
  if (request[0] == '-' || strcmp(request + 1, #name) == 0) name(request[0] == '+');
  MEMORY_TRIALS(TRY)
}
