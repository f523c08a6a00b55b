// Bit-level reading and writing, most significant bit first. Neither checks bounds: the caller leaves room.
// Valid as C and as C++.
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "vlc_codes.h"

// Reads from whole words, since the cores have neither unaligned loads nor a byte swap.
struct bit_reader {
  const uint32_t* words;
  size_t position, length;
};

static inline uint32_t bits_at(const uint32_t* words, size_t position) {
  const uint32_t* word = words + position / 32;
  return ((uint64_t)word[0] << 32 | word[1]) << position % 32 >> 32;
}

static inline uint32_t peek_bits(const struct bit_reader* in, unsigned count) {
  return bits_at(in->words, in->position) >> (32 - count);
}

static inline uint32_t read_bits(struct bit_reader* in, unsigned count) {
  const uint32_t value = peek_bits(in, count);
  in->position += count;
  return value;
}

struct bit_writer {
  uint8_t* at;
  uint64_t pending;
  unsigned pending_count;  // below 8 between calls
};

static inline void write_bits(struct bit_writer* out, uint32_t value, unsigned count) {
  const uint64_t pending = out->pending << count | value;
  uint8_t* at = out->at;
  for (count += out->pending_count; count >= 8; count -= 8) *at++ = (uint8_t)(pending >> (count - 8));
  out->at = at;
  out->pending = pending;
  out->pending_count = count;
}

static inline void write_code(struct bit_writer* out, struct vlc_code code) { write_bits(out, code.bits, code.length); }

static inline void copy_bits(struct bit_writer* out, const struct bit_reader* in, size_t from, size_t to) {
  for (; to - from >= 32; from += 32) write_bits(out, bits_at(in->words, from), 32);
  if (from != to) write_bits(out, bits_at(in->words, from) >> (32 - (to - from)), to - from);
}

static inline void pad_to_byte(struct bit_writer* out) { write_bits(out, 0, -out->pending_count % 8); }
