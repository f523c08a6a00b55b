// The system calls about memory. Each virtual page has its own physical one from the start, so nothing is done on
// demand.
#include <string.h>

#include "pages.h"

enum { MAP_TYPE = 3, MAP_FIXED = 0x10, MAP_ANONYMOUS = 0x20, MAP_STACK = 0x20000, MAP_FIXED_NOREPLACE = 0x100000 };
enum { MREMAP_MAYMOVE = 1, MADV_DONTNEED = 4 };
enum { READ_WRITE = LINUX_PROT_READ | LINUX_PROT_WRITE, ALL_RIGHTS = READ_WRITE | LINUX_PROT_EXEC };

static uint64_t whole_pages(uint64_t bytes) { return round_up(bytes, WEIR_PAGE_BYTES); }

static struct area own_area(const struct process* process, uint64_t start, uint64_t end, unsigned rights) {
  return (struct area){start, end, process->task->process.to_physical, .rights = (uint16_t)rights,
                       .flags = rights & LINUX_PROT_WRITE ? AREA_MAY_BE_DIRTY : 0};
}

void map_program(struct process* process) {
  process->heap_end = job->heap;
  put_area(process, (struct area){WEIR_PUBLIC_PAGE, WEIR_PUBLIC_PAGE + WEIR_PAGE_BYTES,
                                  job->public_page - WEIR_PUBLIC_PAGE, .rights = LINUX_PROT_READ | LINUX_PROT_EXEC});
  for (const struct weir_segment* segment = job->segments; segment < job->segments + job->segment_count; ++segment) {
    struct area area = own_area(process, segment->start, segment->end, (unsigned)segment->rights);
    if (segment->rights != 0) area.flags = AREA_MAY_BE_DIRTY;
    if (area.end <= process->task->process.writable) area.to_physical = job->constants_to_physical;
    put_area(process, area);
  }
  update_pages(process, 0, job->heap);
  update_pages(process, job->stack_limit, process->task->process.end);
}

void map_device_page(struct process* process, uint64_t address, uint64_t physical, unsigned rights) {
  put_area(process, (struct area){address, address + WEIR_PAGE_BYTES, physical - address, .rights = (uint16_t)rights});
  update_pages(process, address, address + WEIR_PAGE_BYTES);
}

// It leaves out the first thread's stack, of which little is ever used.
uint64_t bytes_ever_used(void) {
  uint64_t bytes = 0;
  FOR_EACH_AREA(area, current, 0, job->stack_limit)
  bytes += area->flags & AREA_MAY_BE_DIRTY ? area->end - area->start : 0;
  return bytes;
}

// Most of a large area is often still zero, and a line that is only read need not be written back.
static void clear(uint64_t start, uint64_t end) {
  const uint64_t to_physical = current->task->process.to_physical;
  FOR_EACH_AREA(area, current, start, end) {
    if (!(area->flags & AREA_MAY_BE_DIRTY)) continue;
    uint64_t* line = (uint64_t*)((area->start > start ? area->start : start) + to_physical);
    for (const uint64_t* past = (uint64_t*)(weir_min(area->end, end) + to_physical); line != past; line += 8) {
      if ((line[0] | line[1] | line[2] | line[3] | line[4] | line[5] | line[6] | line[7]) != 0)
        line[0] = line[1] = line[2] = line[3] = line[4] = line[5] = line[6] = line[7] = 0;
    }
  }
}

// The launcher fills a file's pages, and writes back what a program changes in shared ones. This says whether it has
// any.
static bool has_file(uint64_t start, uint64_t end) {
  FOR_EACH_AREA(area, current, start, end) {
    if (area->flags & AREA_IS_FILE) return true;
  }
  return false;
}

// The caller settles the areas.
static int64_t release(uint64_t start, uint64_t end) {
  const int64_t error = has_file(start, end) ? forward(LINUX_munmap, (uint64_t[6]){start, end - start}) : 0;
  split_areas(current, start, end);
  FOR_EACH_AREA(area, current, start, end) {
    *area = (struct area){area->start, area->end, .flags = AREA_IS_FREE | (area->flags & AREA_MAY_BE_DIRTY)};
  }
  return error;
}

static int64_t unmap(uint64_t start, uint64_t end) {
  const int64_t error = release(start, end);
  settle_areas(current, start, end);
  return error;
}

static void map(struct area area) {
  release(area.start, area.end);
  clear(area.start, area.end);
  put_area(current, area);
  settle_areas(current, area.start, area.end);
}

static bool is_own(uint64_t start, uint64_t bytes) { return memory_of(current, start, bytes, false) != NULL; }

LINUX_CALL(brk) {
  const uint64_t wanted = arguments[0];
  if (wanted < job->heap || wanted > job->stack_limit) return (int64_t)current->heap_end;
  const uint64_t end = whole_pages(current->heap_end);
  const uint64_t new_end = whole_pages(wanted);
  if (new_end > end && !is_free(current, end, new_end)) return (int64_t)current->heap_end;
  if (new_end > end) map(own_area(current, end, new_end, READ_WRITE));
  if (new_end < end) unmap(new_end, end);
  return (int64_t)(current->heap_end = wanted);
}

// Little of a stack or a reservation is ever used, so to clear one would cost far more than it does on Linux.
static int64_t place_for(uint64_t hint, uint64_t bytes, uint64_t rights, uint64_t flags) {
  if (flags & (MAP_FIXED | MAP_FIXED_NOREPLACE)) {
    if (hint % WEIR_PAGE_BYTES != 0) return -LINUX_EINVAL;
    if (!is_own(hint, bytes)) return -LINUX_ENOMEM;
    return flags & MAP_FIXED || is_free(current, hint, hint + bytes) ? (int64_t)hint : -LINUX_EEXIST;
  }
  hint = whole_pages(hint);
  if (hint >= job->heap && is_own(hint, bytes) && is_free(current, hint, hint + bytes)) return (int64_t)hint;
  const uint64_t clean = rights == 0 || flags & MAP_STACK ? find_room(current, bytes, true) : 0;
  return (int64_t)(clean ?: find_room(current, bytes, false)) ?: -LINUX_ENOMEM;
}

LINUX_CALL(mmap) {
  const uint64_t bytes = whole_pages(arguments[1]), rights = arguments[2] & ALL_RIGHTS, flags = arguments[3];
  if (arguments[1] == 0 || (flags & MAP_TYPE) == 0) return -LINUX_EINVAL;
  const int64_t start = bytes != 0 ? place_for(arguments[0], bytes, rights, flags) : -LINUX_ENOMEM;
  if (start < 0) return start;
  struct area area = own_area(current, (uint64_t)start, (uint64_t)start + bytes, (unsigned)rights);
  if (flags & MAP_STACK) area.flags |= AREA_IS_STACK;
  if (!(flags & MAP_ANONYMOUS)) area.flags |= AREA_IS_FILE | AREA_MAY_BE_DIRTY;
  map(area);
  if (flags & MAP_ANONYMOUS) return start;
  const int64_t error =
      forward(LINUX_mmap, (uint64_t[6]){area.start, bytes, rights, flags, arguments[4], arguments[5]});
  if (error != 0) unmap(area.start, area.end);
  if (rights & LINUX_PROT_EXEC) announce_new_code();
  return error ?: start;
}

// For the calls whose first arguments are a range that must be mapped.
static int64_t check_range(const uint64_t* arguments, uint64_t* end) {
  *end = arguments[0] + whole_pages(arguments[1]);
  if (arguments[0] % WEIR_PAGE_BYTES != 0) return -LINUX_EINVAL;
  return is_own(arguments[0], arguments[1]) && is_mapped(current, arguments[0], *end, 0) ? 0 : -LINUX_ENOMEM;
}

LINUX_CALL(munmap) {
  const uint64_t start = arguments[0], bytes = arguments[1];
  if (start % WEIR_PAGE_BYTES != 0 || bytes == 0 || !is_own(start, bytes)) return -LINUX_EINVAL;
  return unmap(start, start + whole_pages(bytes));
}

LINUX_CALL(mprotect) {
  const uint64_t start = arguments[0], rights = arguments[2] & ALL_RIGHTS;
  uint64_t end = 0;
  const int64_t error = check_range(arguments, &end);
  if (error != 0 || start == end) return error;
  split_areas(current, start, end);
  FOR_EACH_AREA(area, current, start, end) {
    area->rights = (uint16_t)rights;
    if (!(rights & LINUX_PROT_WRITE)) continue;
    area->flags |= AREA_MAY_BE_DIRTY;
    area->to_physical = current->task->process.to_physical;  // its own copy of the constants
  }
  settle_areas(current, start, end);
  if (rights & LINUX_PROT_EXEC) announce_new_code();
  return 0;
}

LINUX_CALL(mremap) {
  const uint64_t start = arguments[0], bytes = whole_pages(arguments[2]);
  uint64_t end = 0;
  const int64_t error = check_range(arguments, &end);
  if (error != 0) return error == -LINUX_ENOMEM ? -LINUX_EFAULT : error;
  if (bytes == 0 || start == end || arguments[3] & ~(uint64_t)MREMAP_MAYMOVE) return -LINUX_EINVAL;
  if (bytes <= end - start) return (bytes < end - start ? unmap(start + bytes, end) : 0) ?: (int64_t)start;
  if (has_file(start, end)) return missing(LINUX_mremap);

  const unsigned rights = area_from(current, end - 1)->rights;
  if (is_own(start, bytes) && is_free(current, end, start + bytes)) {
    map(own_area(current, end, start + bytes, rights));
    return (int64_t)start;
  }
  const uint64_t moved = arguments[3] & MREMAP_MAYMOVE ? find_room(current, bytes, false) : 0;
  if (moved == 0) return -LINUX_ENOMEM;
  struct area area = own_area(current, moved, moved + bytes, rights);
  area.flags |= AREA_MAY_BE_DIRTY;
  map(area);
  memcpy(memory_of(current, moved, bytes, false), memory_of(current, start, end - start, false), end - start);
  unmap(start, end);
  return (int64_t)moved;
}

LINUX_CALL(msync) {
  uint64_t end = 0;
  return check_range(arguments, &end) ?: forward(LINUX_msync, (uint64_t[6]){arguments[0], end - arguments[0]});
}

// A thread that ends gives up the rest of its stack in this way, which nothing will read.
LINUX_CALL(madvise) {
  uint64_t end = 0;
  const int64_t error = check_range(arguments, &end);
  if (error != 0 || arguments[2] != MADV_DONTNEED || arguments[0] < job->heap) return error;
  FOR_EACH_AREA(area, current, arguments[0], end) {
    if (!(area->flags & (AREA_IS_STACK | AREA_IS_FILE)))
      clear(area->start > arguments[0] ? area->start : arguments[0], weir_min(area->end, end));
  }
  return 0;
}

LINUX_CALL(riscv_flush_icache) {
  announce_new_code();
  return 0;
}
