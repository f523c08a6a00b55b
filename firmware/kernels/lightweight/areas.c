// A process's areas are in order of address. What lies between them is free and zero.
#include <string.h>

#include "pages.h"

struct area* area_from(const struct process* process, uint64_t address) {
  struct area* first = process->areas;
  for (uint32_t count = process->area_count; count != 0;) {
    const uint32_t half = count / 2;
    const bool is_before = first[half].end <= address;
    first += is_before ? half + 1 : 0;
    count = is_before ? count - half - 1 : half;
  }
  return first;
}

// The `count` areas at `place` give way to `new_count`, whose first it returns.
static struct area* splice(struct process* process, struct area* place, uint32_t count, uint32_t new_count) {
  const uint32_t index = (uint32_t)(place - process->areas);
  if (process->area_count - count + new_count > process->area_room) {
    process->area_room = 2 * process->area_room + 16;
    process->areas =
        memcpy(allocate(process->area_room * sizeof *place), process->areas, process->area_count * sizeof *place);
    place = process->areas + index;
  }
  // memmove() goes backwards a byte at a time.
  const uint32_t later = process->area_count - index - count;
  for (uint32_t i = 0; new_count < count && i < later; ++i) place[new_count + i] = place[count + i];
  for (uint32_t i = later; new_count > count && i-- != 0;) place[new_count + i] = place[count + i];
  process->area_count += new_count - count;
  return place;
}

static void split_at(struct process* process, uint64_t address) {
  struct area* area = area_from(process, address);
  if (area == end_of_areas(process) || area->start >= address) return;
  area = splice(process, area, 0, 1);
  area[0] = area[1];
  area[0].end = area[1].start = address;
}

void split_areas(struct process* process, uint64_t start, uint64_t end) {
  split_at(process, start);
  split_at(process, end);
}

void put_area(struct process* process, struct area area) {
  split_areas(process, area.start, area.end);
  struct area* first = area_from(process, area.start);
  *splice(process, first, (uint32_t)(area_from(process, area.end) - first), 1) = area;
}

static bool can_join(const struct area* lower, const struct area* upper) {
  return lower->end == upper->start && lower->to_physical == upper->to_physical && lower->rights == upper->rights &&
         lower->flags == upper->flags;
}

void settle_areas(struct process* process, uint64_t start, uint64_t end) {
  struct area* const first = area_from(process, start - 1);
  struct area* kept = first;
  uint32_t seen = 0;
  for (const struct area* area = first; area != end_of_areas(process) && area->start <= end; ++area, ++seen) {
    if (area->flags == AREA_IS_FREE) continue;
    if (kept != first && can_join(kept - 1, area)) {
      kept[-1].end = area->end;
    } else {
      *kept++ = *area;
    }
  }
  splice(process, first, seen, (uint32_t)(kept - first));
  update_pages(process, start, end);
}

bool is_mapped(const struct process* process, uint64_t start, uint64_t end, unsigned rights) {
  FOR_EACH_AREA(area, process, start, end) {
    if (area->start > start || area->flags & AREA_IS_FREE || (area->rights & rights) != rights) return false;
    start = area->end;
  }
  return start >= end;
}

bool is_free(const struct process* process, uint64_t start, uint64_t end) {
  FOR_EACH_AREA(area, process, start, end) {
    if (!(area->flags & AREA_IS_FREE)) return false;
  }
  return true;
}

uint64_t find_room(const struct process* process, uint64_t bytes, bool must_be_clean) {
  uint64_t top = process->task->process.end;
  for (const struct area* area = end_of_areas(process); area-- != process->areas && top > process->heap_end;) {
    if (area->flags & AREA_IS_FREE && !must_be_clean) continue;
    const uint64_t bottom = area->end > process->heap_end ? area->end : round_up(process->heap_end, WEIR_PAGE_BYTES);
    if (top - bottom >= bytes) return top - bytes;
    top = area->start;
  }
  return 0;
}
