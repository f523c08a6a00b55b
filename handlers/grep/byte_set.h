#pragma once

#include <stdbool.h>
#include <stdint.h>

struct byte_set {
  uint32_t words[8];
};

static inline bool byte_set_has(const struct byte_set* set, unsigned byte) {
  return set->words[byte / 32] >> (byte % 32) & 1;
}

static inline void byte_set_add(struct byte_set* set, unsigned byte) { set->words[byte / 32] |= 1u << (byte % 32); }

static inline void byte_set_add_range(struct byte_set* set, unsigned first, unsigned last) {
  for (unsigned byte = first; byte <= last; byte++) byte_set_add(set, byte);
}

static inline void byte_set_invert(struct byte_set* set) {
  for (int i = 0; i < 8; i++) set->words[i] = ~set->words[i];
}

// Letters, digits and the underscore.
static inline const struct byte_set* word_bytes(void) {
  static const struct byte_set set = {{0, 0x03ff0000, 0x87fffffe, 0x07fffffe}};
  return &set;
}
