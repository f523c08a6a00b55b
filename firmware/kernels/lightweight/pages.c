// Sv39 page tables. A stretch of 2 MiB is one large page if its areas are all alike and can be written, even though
// they may not fill it. Any other has small pages.
#include "pages.h"

enum { ENTRIES = 512, SV39 = 8 };
enum { VALID = 1, READ = 2, WRITE = 4, EXECUTE = 8, USER = 0x10, ACCESSED = 0x40, DIRTY = 0x80 };

static uint64_t* free_tables;

static uint64_t entry_for(uint64_t physical, uint64_t bits) { return physical >> 2 | bits; }
static bool is_table(uint64_t entry) { return (entry & (VALID | READ | WRITE | EXECUTE)) == VALID; }
static uint64_t* table_at(uint64_t entry) { return (uint64_t*)(entry >> 10 << 12); }

// Tables come from the top of the kernel's memory, which is aligned to a page.
static uint64_t* new_table(void) {
  uint64_t* table = free_tables;
  if (table != NULL) {
    free_tables = (uint64_t*)table[0];
    for (unsigned i = 0; i < ENTRIES; ++i) table[i] = 0;
    return table;
  }
  while (job->memory_end - job->memory < WEIR_PAGE_BYTES) TELL_LAUNCHER(OUT_OF_MEMORY, 1);
  job->memory_end -= WEIR_PAGE_BYTES;
  return (uint64_t*)(uintptr_t)job->memory_end;
}

static void free_table(uint64_t* table) {
  table[0] = (uintptr_t)free_tables;
  free_tables = table;
}

static uint64_t leaf_for(const struct area* area, uint64_t address) {
  if (area->rights == 0) return 0;
  const uint64_t rights =
      (area->rights & LINUX_PROT_WRITE ? WRITE : 0) | (area->rights & LINUX_PROT_EXEC ? EXECUTE : 0);
  return entry_for(address + area->to_physical, VALID | READ | rights | USER | ACCESSED | DIRTY);
}

// Says whether one entry will do for the large page at `first`.
static bool find_large_leaf(const struct process* process, uint64_t first, uint64_t* leaf) {
  const struct area* model = NULL;
  FOR_EACH_AREA(area, process, first, first + WEIR_LARGE_PAGE_BYTES) {
    if (area->flags & AREA_IS_FREE) continue;
    if (model != NULL && (area->rights != model->rights || area->to_physical != model->to_physical)) return false;
    model = area;
  }
  *leaf = model != NULL ? leaf_for(model, first) : 0;
  return *leaf == 0 || model->rights & LINUX_PROT_WRITE ||
         (model->start <= first && model->end >= first + WEIR_LARGE_PAGE_BYTES);
}

static void fill_table(const struct process* process, uint64_t* table, uint64_t start, uint64_t end, bool is_zero) {
  for (uint64_t page = start; !is_zero && page < end; page += WEIR_PAGE_BYTES)
    table[page / WEIR_PAGE_BYTES % ENTRIES] = 0;
  FOR_EACH_AREA(area, process, start, end) {
    const uint64_t first = area->start > start ? area->start : start;
    uint64_t* entry = &table[first / WEIR_PAGE_BYTES % ENTRIES];
    const uint64_t* const past = entry + (weir_min(area->end, end) - first) / WEIR_PAGE_BYTES;
    for (uint64_t leaf = leaf_for(area, first); leaf != 0 && entry != past; leaf += entry_for(WEIR_PAGE_BYTES, 0))
      *entry++ = leaf;
  }
}

static void interrupt_other_cores_of(const struct process* process) {
  for (struct core* other = cores; other < cores + job->cores; ++other) {
    if (other != core && other->running != NULL && other->running->process == process) interrupt_core(other);
  }
}

void update_pages(struct process* process, uint64_t start, uint64_t end) {
  if (process->page_table == NULL) process->page_table = new_table();
  bool has_changed = false;
  for (uint64_t first = start & -WEIR_LARGE_PAGE_BYTES; first < end; first += WEIR_LARGE_PAGE_BYTES) {
    uint64_t* upper = &process->page_table[first / WEIR_LARGE_PAGE_BYTES / ENTRIES];
    if (*upper == 0) *upper = entry_for((uintptr_t)new_table(), VALID);
    uint64_t* entry = &table_at(*upper)[first / WEIR_LARGE_PAGE_BYTES % ENTRIES];
    const uint64_t before = *entry;
    const uint64_t past = first + WEIR_LARGE_PAGE_BYTES;
    uint64_t leaf = 0;
    if (find_large_leaf(process, first, &leaf)) {
      *entry = leaf;
      if (is_table(before)) free_table(table_at(before));
    } else if (is_table(before)) {
      fill_table(process, table_at(before), first > start ? first : start, weir_min(past, end), false);
    } else {
      uint64_t* table = new_table();
      fill_table(process, table, first, past, true);
      *entry = entry_for((uintptr_t)table, VALID);
    }
    has_changed |= *entry != before || is_table(before);
  }
  if (!has_changed) return;
  ++process->page_changes;
  interrupt_other_cores_of(process);
}

void announce_new_code(void) {
  ++current->code_changes;
  interrupt_other_cores_of(current);
}

void use_pages_of_current(void) {
  const bool has_new_code =
      core->mapped != current ? current->code_changes != 0 : core->code_changes != current->code_changes;
  if (has_new_code) __asm__ volatile("fence.i" : : : "memory");
  WRITE_CSR(satp, (uint64_t)SV39 << 60 | (uintptr_t)current->page_table / WEIR_PAGE_BYTES);
  __asm__ volatile("sfence.vma" : : : "memory");
  core->mapped = current;
  core->page_changes = current->page_changes;
  core->code_changes = current->code_changes;
}
