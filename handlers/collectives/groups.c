// Opens, finds and closes groups.
#include <stdlib.h>
#include <string.h>

#include "group.h"

enum { MOST_GROUPS = 4096, CACHE_LINE = 64 };

// The first stays empty, since its number means failure.
static _Atomic(struct group*) groups[1 + MOST_GROUPS];

static uint16_t find_number(struct group* group) {
  static atomic_uint turn;
  for (uint32_t tries = 0; tries < MOST_GROUPS; tries++) {
    const uint16_t number = 1 + atomic_fetch_add(&turn, 1) % MOST_GROUPS;
    if (atomic_compare_exchange_strong(&groups[number], &(struct group*){NULL}, group)) return number;
  }
  return 0;
}

static uint32_t whole_lines(uint32_t bytes) { return (bytes + CACHE_LINE - 1) & -CACHE_LINE; }

uint16_t open_group(const struct collective_plan* plan) {
  const uint32_t head_bytes = whole_lines(sizeof(struct group) + plan->window * plan->children * sizeof(struct branch));
  const uint32_t place_bytes =
      whole_lines(sizeof(struct parked) + sizeof(struct collective_packet) + plan->chunk_bytes);
  const uint64_t bytes = head_bytes + (uint64_t)plan->window * (plan->children + 1U) * place_bytes;
  struct group* group = bytes <= INT32_MAX ? aligned_alloc(CACHE_LINE, (size_t)bytes) : NULL;
  if (group == NULL) return 0;
  memset(group, 0, head_bytes);
  group->plan = *plan;
  group->children_left = plan->children;
  group->place_bytes = place_bytes;
  group->places = (char*)group + head_bytes;
  const uint16_t number = group->number = find_number(group);
  if (number == 0) free(group);
  return number;
}

struct group* group_numbered(uint16_t number) { return atomic_load_explicit(&groups[number], memory_order_relaxed); }

void close_group(struct group* group) {
  groups[group->number] = NULL;
  free(group);
}
