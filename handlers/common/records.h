// The records of Select and Join.
#pragma once

#include <stdint.h>

struct record {
  int32_t key;
  char rest[124];
};

// Requests hold whole records.
static inline uint32_t whole_records(uint32_t bytes) { return bytes - bytes % sizeof(struct record); }
