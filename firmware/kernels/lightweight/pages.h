// A process's address space: a list of areas, and the page table that follows it.
#pragma once

#include "kernel.h"

enum area_flags {
  AREA_IS_FREE = 1,  // It has been unmapped, and is listed only because it may not be zero.
  AREA_MAY_BE_DIRTY = 2,
  AREA_IS_STACK = 4,
  AREA_IS_FILE = 8,
};

struct area {
  uint64_t start;
  uint64_t end;
  uint64_t to_physical;
  uint16_t rights;
  uint16_t flags;
};

static inline uint64_t round_up(uint64_t value, uint64_t step) { return (value + step - 1) & -step; }

// ---- areas.c

// The first that ends after that address, or the end of the list.
struct area* area_from(const struct process* process, uint64_t address);
static inline struct area* end_of_areas(const struct process* process) { return process->areas + process->area_count; }

// NOLINTBEGIN(bugprone-macro-parentheses): `each` is declared.
#define FOR_EACH_AREA(each, process, first, past) \
  for (struct area* each = area_from(process, first); each != end_of_areas(process) && each->start < (past); ++each)
// NOLINTEND(bugprone-macro-parentheses)

// Makes sure that no area lies across either address.
void split_areas(struct process* process, uint64_t start, uint64_t end);
// It takes the place of all that was there.
void put_area(struct process* process, struct area area);
// After areas have changed in that range: joins those that are alike, drops free ones that are clean, and updates the
// page table.
void settle_areas(struct process* process, uint64_t start, uint64_t end);
bool is_mapped(const struct process* process, uint64_t start, uint64_t end, unsigned rights);
bool is_free(const struct process* process, uint64_t start, uint64_t end);
// The highest such place, or 0.
uint64_t find_room(const struct process* process, uint64_t bytes, bool must_be_clean);

// ---- pages.c

void update_pages(struct process* process, uint64_t start, uint64_t end);
void announce_new_code(void);
void use_pages_of_current(void);

// ---- memory.c

void map_program(struct process* process);
void map_device_page(struct process* process, uint64_t address, uint64_t physical, unsigned rights);
