// The Internet checksum (RFC 1071). A sum here is of big-endian 16-bit words, folded to 16 bits and not inverted.
#pragma once

#include <stdint.h>

static inline uint16_t swap16(uint32_t value) { return (uint16_t)(value << 8 | (value >> 8 & 0xff)); }

static inline uint32_t swap32(uint32_t value) { return (uint32_t)swap16(value) << 16 | swap16(value >> 16); }

static inline uint16_t fold(uint64_t sum) {
  sum = (sum + (sum << 32 | sum >> 32)) >> 32;
  const uint32_t half = (uint32_t)sum;
  return (uint16_t)((half + (half << 16 | half >> 16)) >> 16);
}

uint16_t checksum(const void* data, uint32_t length);

// In one pass, if both addresses are multiples of 8.
uint16_t copy_and_checksum(void* to, const void* from, uint32_t length);
