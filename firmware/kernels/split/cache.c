#include "cache.h"

#include "memory.h"

// A block is long unused once its set has been used this many times for each of its ways.
#define LONG_UNUSED 16

enum way_state { WAY_EMPTY, WAY_FILLING, WAY_IN_USE, WAY_SPENT };

struct cache_way {
  uint64_t key;
  uint32_t last_used;
  uint16_t holders;
  uint16_t state;
};

struct cache_set {
  atomic_uint lock;
  uint32_t clock;
  struct thread* waiting;
  struct cache_way ways[];
};

void cache_create(struct cache* cache, uint32_t sets, uint32_t ways, uint32_t block_bytes) {
  const size_t lines = (sizeof(struct cache_set) + ways * sizeof(struct cache_way) + LINE_BYTES - 1) / LINE_BYTES;
  *cache = (struct cache){.sets = allocate(sets * lines * LINE_BYTES),
                          .data = allocate_if_plenty((size_t)sets * ways * block_bytes),
                          .set_count = sets,
                          .set_bytes = (uint32_t)lines * LINE_BYTES,
                          .ways = ways,
                          .block_bytes = block_bytes};
  if (!cache->data)
    weir_refuse("too little memory for the cache and the file system's buffers: lower `cache`, or raise memory.size");
}

static uint32_t age_of(const struct cache_set* set, const struct cache_way* way) {
  return way->state == WAY_EMPTY || way->state == WAY_SPENT ? UINT32_MAX : set->clock - way->last_used;
}

// Locks the key's set. Gives the key's way, or else as new the one to replace, or else none.
static struct block look_up(const struct cache* cache, uint64_t key) {
  const size_t index = (key * 0x9e3779b97f4a7c15 >> 32) * cache->set_count >> 32;
  struct cache_set* set = (struct cache_set*)(cache->sets + index * cache->set_bytes);
  struct cache_way* const end = set->ways + cache->ways;
  lock(&set->lock);
  struct cache_way* way = set->ways;
  while (way < end && (way->key != key || way->state == WAY_EMPTY)) way++;
  const bool is_new = way == end;
  if (is_new) {
    way = NULL;
    for (struct cache_way* each = set->ways; each < end; each++)
      if (each->holders == 0 && (!way || age_of(set, each) > age_of(set, way))) way = each;
  }
  char* data = way ? cache->data + (index * cache->ways + (size_t)(way - set->ways)) * cache->block_bytes : NULL;
  return (struct block){set, way, data, is_new};
}

static void take(const struct block* block, uint64_t key) {
  block->way->key = key;
  block->way->last_used = ++block->set->clock;
  block->way->holders++;
  block->way->state = block->is_new ? WAY_FILLING : WAY_IN_USE;
}

struct block cache_hold(struct cache* cache, uint64_t key) {
  for (;;) {
    const struct block block = look_up(cache, key);
    if (block.way && block.way->state != WAY_FILLING) {
      take(&block, key);
      unlock(&block.set->lock);
      return block;
    }
    this_thread()->next = block.set->waiting;
    block.set->waiting = this_thread();
    unlock(&block.set->lock);
    thread_block();
  }
}

bool cache_claim(struct cache* cache, uint64_t key, struct block* block) {
  *block = look_up(cache, key);
  const bool claimed = block->is_new && block->way && age_of(block->set, block->way) >= LONG_UNUSED * cache->ways;
  if (claimed) take(block, key);
  unlock(&block->set->lock);
  return claimed;
}

static void unlock_and_wake(struct cache_set* set) {
  struct thread* thread = set->waiting;
  set->waiting = NULL;
  unlock(&set->lock);
  for (struct thread* next; thread; thread = next) {
    next = thread->next;
    hart_post(thread->hart, &thread->resume);
  }
}

void cache_filled(const struct block* block) {
  lock(&block->set->lock);
  block->way->state = WAY_IN_USE;
  unlock_and_wake(block->set);
}

void cache_abandon(const struct block* block) {
  lock(&block->set->lock);
  block->way->holders--;
  block->way->state = WAY_EMPTY;
  unlock_and_wake(block->set);
}

void cache_release(const struct block* block, bool is_spent) {
  lock(&block->set->lock);
  block->way->holders--;
  if (is_spent) block->way->state = WAY_SPENT;
  unlock_and_wake(block->set);
}
