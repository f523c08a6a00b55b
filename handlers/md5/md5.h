// MD5, as RFC 1321 defines it, for a little-endian machine.
#pragma once

#include <stddef.h>
#include <stdint.h>

enum { kMd5BlockBytes = 64 };

struct md5_digest {
  uint32_t words[4];
};

struct md5 {
  struct md5_digest state;
  uint64_t length;
  uint32_t held[kMd5BlockBytes / 4];  // the block that is not yet whole
};

void md5_init(struct md5* md5);

// Whole blocks at aligned addresses are hashed where they lie.
void md5_feed(struct md5* md5, const void* data, size_t count);
struct md5_digest md5_finish(struct md5* md5);
