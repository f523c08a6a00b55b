#include <string.h>

#include "records.h"

struct chunk* add_chunk(struct pile* pile) {
  struct chunk* chunk = job_allocate(sizeof *chunk);
  chunk->count = 0;
  chunk->next = pile->chunks;
  return pile->chunks = chunk;
}

static bool comes_before(const struct entry* a, const struct entry* b) {
  if (a->prefix != b->prefix) return a->prefix < b->prefix;
  return memcmp(a->record, b->record, RECORD_BYTES) < 0;
}

static void merge(struct entry* out, const struct entry* left, const struct entry* middle, const struct entry* end) {
  for (const struct entry* right = middle; left != middle || right != end;)
    *out++ = left == middle || (right != end && comes_before(right, left)) ? *right++ : *left++;
}

// A merge sort, which no order of the input makes slow.
struct sorted sort_pile(const struct pile* pile) {
  size_t count = 0;
  for (const struct chunk* chunk = pile->chunks; chunk != NULL; chunk = chunk->next) count += chunk->count;
  struct entry* entries = job_allocate(count * sizeof *entries);
  struct entry* spare = job_allocate(count * sizeof *spare);
  struct entry* next = entries;
  for (const struct chunk* chunk = pile->chunks; chunk != NULL; chunk = chunk->next) {
    for (const struct record* record = chunk->records; record != chunk->records + chunk->count; record++)
      *next++ = (struct entry){(uint64_t)key_prefix(record) << 32 | key_prefix(&record->words[1]), record};
  }
  for (size_t run = 1; run < count; run *= 2) {
    for (size_t at = 0; at < count; at += 2 * run)
      merge(spare + at, entries + at, entries + weir_min(at + run, count), entries + weir_min(at + 2 * run, count));
    struct entry* merged = spare;
    spare = entries;
    entries = merged;
  }
  return (struct sorted){entries, count};
}
