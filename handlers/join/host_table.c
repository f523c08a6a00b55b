#include "host_table.h"

#include <string.h>

#include "../common/job.h"
#include "hash.h"

struct table table_create(size_t records) {
  const size_t bucket_bytes = (records + 1) * sizeof(struct table_entry*);
  struct table_entry* entries = job_allocate(records * sizeof *entries);
  return (struct table){memset(job_allocate(bucket_bytes), 0, bucket_bytes), (uint32_t)records + 1, entries};
}

// The link that points to the key's first entry, or the null one that ends its chain.
static struct table_entry** link_to(const struct table* table, int32_t key) {
  struct table_entry** link = &table->buckets[bucket_of(key, table->bucket_count)];
  while (*link != NULL && (*link)->record.key != key) link = &(*link)->next_key;
  return link;
}

void table_insert(struct table* table, const struct record* record) {
  struct table_entry** link = link_to(table, record->key);
  struct table_entry* first = *link;
  struct table_entry* entry = table->unused++;
  entry->next_key = first == NULL ? NULL : first->next_key;
  entry->next_duplicate = first;
  entry->records = first == NULL ? 1 : first->records + 1;
  memcpy(&entry->record, __builtin_assume_aligned(record, sizeof(uint64_t)), sizeof *record);
  *link = entry;
}

uint64_t table_count(const struct table* table, int32_t key) {
  const struct table_entry* first = *link_to(table, key);
  return first == NULL ? 0 : first->records;
}
