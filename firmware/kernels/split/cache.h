// Blocks of one size under 64-bit keys, shared by the harts of a node. It is set-associative, with a lock for each set,
// and replaces the block of a set that was used least recently.
#pragma once

#include "runtime.h"

struct cache {
  char* sets;
  char* data;
  uint32_t set_count;
  uint32_t set_bytes;
  uint32_t ways;
  uint32_t block_bytes;
};

// A block that stays put until it is released.
struct block {
  struct cache_set* set;
  struct cache_way* way;
  char* data;
  bool is_new;  // then its holder must fill it, and others wait
};

void cache_create(struct cache* cache, uint32_t sets, uint32_t ways, uint32_t block_bytes);

// Blocks the thread while another fills the block, or while the whole set is held. So hold one block at a time.
struct block cache_hold(struct cache* cache, uint64_t key);

// For prefetching: succeeds only with a new block, in place of one that is spent or long unused. Never blocks.
bool cache_claim(struct cache* cache, uint64_t key, struct block* block);

void cache_filled(const struct block* block);

// Gives up a new block that could not be filled. Those who wait for it try for themselves.
void cache_abandon(const struct block* block);

// A spent block is the next to be replaced.
void cache_release(const struct block* block, bool is_spent);
