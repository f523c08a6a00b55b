// One hash table finds every line of work and every message that has begun, however many there are. Its functions are
// inline because every packet calls them, and a key then stays in registers.
#pragma once

#include "nic.h"

// What the table finds an entry by.
enum key_use { KEY_RECEIVES, KEY_MESSAGE, KEY_SENDS_TO_QUEUE, KEY_SENDS_TO_STREAM, KEY_SENDS_IN_LANE };

struct key {
  uint32_t node_and_use;
  uint32_t name;
  uint32_t address;
};

static inline struct key key_of(enum key_use use, weir_node node, uint8_t serial, uint32_t name, uint32_t address) {
  return (struct key){node | (uint32_t)use << 16 | (uint32_t)serial << 24, name, address};
}

struct entry {
  struct entry* next;
  struct key key;
};

// Work that keeps its order. A line of receives that has none holds the messages that wait for one.
struct line {
  struct entry entry;
  struct work* first;
  struct work* last;
  struct message* first_message;
  struct message* last_message;
};

_Static_assert(sizeof(struct line) <= RECORD_BYTES, "nic.h");

extern struct table {
  struct entry** buckets;
  uint32_t hash_shift;
} table;

static inline struct entry** bucket_of(struct key key) {
  return &table.buckets[(key.node_and_use * 0x85ebca6b + key.name * 0x9e3779b1 + key.address * 0xc2b2ae35) >>
                        table.hash_shift];
}

static inline struct entry* search(struct entry* entry, struct key key) {
  while (entry != NULL && (entry->key.name != key.name || entry->key.node_and_use != key.node_and_use ||
                           entry->key.address != key.address))
    entry = entry->next;
  return entry;
}

static inline void* table_find(struct key key) { return search(*bucket_of(key), key); }

static inline void table_add(struct entry* entry) {
  struct entry** bucket = bucket_of(entry->key);
  entry->next = *bucket;
  *bucket = entry;
}

static inline void table_remove(const struct entry* entry) {
  struct entry** link = bucket_of(entry->key);
  while (*link != entry) link = &(*link)->next;
  *link = entry->next;
}

// Finds it, or adds an empty one.
static inline struct line* line_open(struct key key) {
  struct entry** bucket = bucket_of(key);
  struct line* line = (struct line*)search(*bucket, key);
  if (line != NULL) return line;
  line = record_take();
  line->entry = (struct entry){*bucket, key};
  line->first = NULL;
  line->first_message = NULL;
  *bucket = &line->entry;
  return line;
}

static inline void line_close_if_empty(struct line* line) {
  if (line->first != NULL || line->first_message != NULL) return;
  table_remove(&line->entry);
  record_give(line);
}

static inline void line_append(struct line* line, struct work* work) {
  *(line->first == NULL ? &line->first : &line->last->next) = work;
  line->last = work;
}
