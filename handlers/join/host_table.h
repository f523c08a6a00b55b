// The hash table that holds relation R in host memory.
#pragma once

#include <stddef.h>

#include "../common/records.h"

// A bucket's chain has one entry for each key, so that duplicates do not slow a probe.
struct table_entry {
  struct table_entry* next_key;
  struct table_entry* next_duplicate;
  uint64_t records;  // with this key; kept in the first entry only
  struct record record;
};

struct table {
  struct table_entry** buckets;
  uint32_t bucket_count;
  struct table_entry* unused;
};

// With room for this many records.
struct table table_create(size_t records);
void table_insert(struct table* table, const struct record* record);
uint64_t table_count(const struct table* table, int32_t key);
