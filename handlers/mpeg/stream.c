#include "stream.h"

#include <stdbool.h>

enum { kStride = 8 * kPrefixBytes };

// A byte above 1 is in no prefix, so none ends at it or at the next two: one byte in three is enough to look at.
static const uint8_t* skip_to_small_byte(const uint8_t* at, const uint8_t* last_stride) {
  for (; at < last_stride; at += kStride) {
#pragma GCC unroll 8
    for (int i = 0; i < kStride; i += kPrefixBytes) {
      if (at[i] <= 1) return at + i;
    }
  }
  return at;
}

static const uint8_t* scan_bytewise(struct prefix_scanner* scanner, const uint8_t* at, const uint8_t* end) {
  for (; at != end; at++) {
    const bool found = *at == 1 && scanner->zeros == 2;
    scanner->zeros = *at ? 0 : scanner->zeros ? 2 : 1;
    if (found) return at + 1;
  }
  return NULL;
}

const uint8_t* scan_for_prefix(struct prefix_scanner* scanner, const uint8_t* at, const uint8_t* end) {
  if (end - at <= kStride) return scan_bytewise(scanner, at, end);
  if (scanner->zeros) {
    const uint8_t* found = scan_bytewise(scanner, at, at + 2);
    if (found) return found;
    scanner->zeros = 0;
  }

  // From here on, `at` is the first place where a prefix may still end.
  const uint8_t* last_stride = end - kStride;
  for (at += 2;; at += *at ? kPrefixBytes : 1) {
    at = skip_to_small_byte(at, last_stride);
    if (*at == 1 && at[-1] == 0 && at[-2] == 0) return at + 1;
    if (end - at <= kPrefixBytes) break;
  }
  return scan_bytewise(scanner, at - 2, end);
}
