// Words are summed as they lie in memory, 64 bits at a time, and the bytes of the result are swapped at the end.
#include "checksum.h"

#include <stdbool.h>
#include <string.h>

typedef uint64_t __attribute__((may_alias)) word;

struct sum {
  uint64_t low;
  uint64_t carries;
};

static inline void add(struct sum* sum, uint64_t value) {
  sum->low += value;
  sum->carries += sum->low < value;
}

static inline uint64_t first_bytes(uint64_t value, uint32_t count) { return value & (((uint64_t)1 << 8 * count) - 1); }

// The loads come first, so that none is used in the next cycle.
static inline void add_four(struct sum* sum, word* to, const word* from, bool copies) {
  const uint64_t a = from[0], b = from[1], c = from[2], d = from[3];
  if (copies) to[0] = a, to[1] = b, to[2] = c, to[3] = d;
  add(sum, a), add(sum, b), add(sum, c), add(sum, d);
}

static inline __attribute__((always_inline)) uint16_t sum_words(word* to, const word* from, uint32_t length,
                                                                uint64_t initial, bool copies) {
  struct sum sum = {initial, 0};
  for (const word* end = from + length / 64 * 8; from < end; from += 8) {
    add_four(&sum, to, from, copies);
    add_four(&sum, copies ? to + 4 : NULL, from + 4, copies);
    if (copies) to += 8;
  }
  for (const word* end = from + length % 64 / 8; from < end; from++) {
    if (copies) *to++ = *from;
    add(&sum, *from);
  }
  if (length % 8 != 0) {
    if (copies) memcpy(to, from, length % 8);
    add(&sum, first_bytes(*from, length % 8));
  }
  return fold(fold(sum.low) + sum.carries);
}

uint16_t checksum(const void* data, uint32_t length) {
  const uint32_t skipped = (uintptr_t)data % 8;
  const word* first = (const word*)((const char*)data - skipped);
  if (skipped == 0) return swap16(sum_words(NULL, first, length, 0, false));
  const uint32_t leading = length < 8 - skipped ? length : 8 - skipped;
  const uint64_t initial = first_bytes(*first >> 8 * skipped, leading) << 8 * skipped;
  const uint16_t sum = sum_words(NULL, first + 1, length - leading, initial, false);
  return skipped % 2 == 0 ? swap16(sum) : sum;
}

uint16_t copy_and_checksum(void* to, const void* from, uint32_t length) {
  if (((uintptr_t)to | (uintptr_t)from) % 8 == 0) return swap16(sum_words(to, from, length, 0, true));
  return checksum(memcpy(to, from, length), length);
}
