// Maps, protects and unmaps at random, and keeps a model of what each page must hold and allow.
#define _GNU_SOURCE  // NOLINT(bugprone-reserved-identifier)
#include <setjmp.h>
#include <signal.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "show.h"

enum { PAGE = 4096, PAGES = 1400, READ_WRITE = PROT_READ | PROT_WRITE, FRESH = MAP_PRIVATE | MAP_ANONYMOUS };

static sigjmp_buf after_fault;
static void* volatile fault_address;

static void on_fault(int number, siginfo_t* facts, void* context) {
  (void)number, (void)context;
  fault_address = facts->si_addr;
  siglongjmp(after_fault, 1);
}

static int can_touch(volatile char* byte, int writes) {
  if (sigsetjmp(after_fault, 1) != 0) return fault_address == byte ? 0 : -1;
  const char value = *byte;  // NOLINT(clang-analyzer-core.NullDereference): it is meant to fault
  if (writes) *byte = value;
  return 1;
}

static void shuffle_pages(void) {
  static struct {
    int rights;
    char value;
  } model[PAGES];
  char* pages = mmap(NULL, PAGES * PAGE, PROT_NONE, FRESH, -1, 0);
  long wrong = 0;
  for (int step = 0; step < 400; step++) {
    const int first = rand() % PAGES, count = 1 + rand() % (step % 8 ? 8 : PAGES) % (PAGES - first);
    const int way = rand() % 4, rights = (int[]){PROT_NONE, PROT_READ, READ_WRITE, READ_WRITE}[rand() % 4];
    char* start = pages + first * PAGE;
    if (way == 0) munmap(start, count * PAGE);
    wrong += way <= 1 ? mmap(start, count * PAGE, rights, FRESH | MAP_FIXED, -1, 0) != start
                      : mprotect(start, count * PAGE, rights) != 0;
    for (int page = first; page < first + count; page++)
      model[page] = (__typeof__(model[0])){rights, way <= 1 ? 0 : model[page].value};
    for (int probe = 0; probe < 12; probe++) {
      const int page = probe < 4 ? (first + PAGES - 1 + probe / 2 * count + probe % 2) % PAGES : rand() % PAGES;
      char* byte = pages + page * PAGE + page;
      wrong += can_touch(byte, 0) != (model[page].rights != PROT_NONE) ||
               can_touch(byte, 1) != (model[page].rights == READ_WRITE);
      wrong += model[page].rights != PROT_NONE && *byte != model[page].value;
      if (model[page].rights == READ_WRITE) *byte = model[page].value = (char)(step | 1);
    }
  }
  SHOW(wrong);
}

static void grow_and_shrink(void) {
  char* block = NULL;
  long wrong = 0;
  for (size_t size = 1 << 17; size < 1 << 23; size += size / 3) {
    block = realloc(block, size);
    wrong += size > 1 << 17 && block[(1 << 17) - 1] != 7;
    block[(1 << 17) - 1] = block[size - 1] = 7;
    free(malloc(size / 2));
  }
  free(block);
  SHOW(wrong);

  char* page = mmap(NULL, 8 << 20, READ_WRITE, FRESH, -1, 0);
  page[0] = page[4 << 20] = 1;
  SHOW(munmap(page, 8 << 20) ?: can_touch(page + (4 << 20), 0));
  SHOW(mprotect(page + (4 << 20), PAGE, PROT_READ));
  page = mmap(NULL, 8 << 20, READ_WRITE, FRESH, -1, 0);
  SHOW(page[0] + page[4 << 20]);
  SHOW(mmap(NULL, 0, READ_WRITE, FRESH, -1, 0));
  SHOW(mmap(NULL, 1ULL << 60, READ_WRITE, FRESH, -1, 0));
  SHOW(munmap(page + 1, PAGE));

  char* heap = sbrk(0);
  heap += -(uintptr_t)heap % PAGE;
  SHOW(brk(heap + PAGE) ?: (heap[5] = 1, brk(heap)) ?: brk(heap + PAGE) ?: heap[5]);
}

static void write_code(void) {
  static const char constant[] = "constant";
  SHOW(can_touch((char*)constant, 1));
  SHOW(mprotect((void*)((uintptr_t)constant & -PAGE), PAGE, READ_WRITE | PROT_EXEC) ?: can_touch((char*)constant, 1));
  uint32_t* code = mmap(NULL, PAGE, READ_WRITE | PROT_EXEC, FRESH, -1, 0);
  for (uint32_t value = 1; value < 4; value++) {
    code[0] = value << 20 | 0x513;  // li a0, value
    code[1] = 0x8067;               // ret
    __builtin___clear_cache((char*)code, (char*)(code + 2));
    SHOW(((long (*)(void))code)());
  }
}

int main(void) {
  sigaction(SIGSEGV, &(struct sigaction){.sa_sigaction = on_fault, .sa_flags = SA_SIGINFO}, NULL);
  SHOW(can_touch(NULL, 0));
  shuffle_pages();
  write_code();
  grow_and_shrink();
  return 0;
}
