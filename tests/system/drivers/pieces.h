// Feeds a file to a streaming core in pieces of random size.
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef bool piece_sink(void* context, const void* bytes, size_t count);

// Each piece ends where its allocation does and is freed after the call, so the sanitizer sees a stray or late read.
static inline bool feed_in_pieces(const char* path, size_t largest, piece_sink* sink, void* context) {
  FILE* file = fopen(path, "rb");
  uint8_t* staging = malloc(largest);
  if (!file || !staging) abort();
  uint32_t random = 1;
  bool ok = true;
  while (ok && !feof(file)) {
    random = random * 1664525 + 1013904223;
    const size_t count = fread(staging, 1, (random >> 8) % (largest + 1), file);
    const size_t offset = random >> 31 ? random >> 28 & 7 : 0;
    uint8_t* piece = malloc(offset + count);
    if (!piece) abort();
    memcpy(piece + offset, staging, count);
    ok = sink(context, piece + offset, count);
    free(piece);
  }
  free(staging);
  fclose(file);
  return ok;
}
