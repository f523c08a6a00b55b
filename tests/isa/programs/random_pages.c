// Builds page tables from SEED, and prints what comes of accesses through them while it keeps changing them.
#include "paging.h"

#ifndef SEED
#define SEED 0
#endif

enum { LEVELS = FEWEST_LEVELS + (__riscv_xlen == 64 ? SEED % 2 : 0), TOP = LEVELS - 1 };
enum { TABLES = 3, FRAMES = 8, TRIALS = 3000, USER_INDEX = 5 };
enum { CODE = 0x100, DATA = 0x800, ECALL = 0x73, SYS_WRITE0 = 4 };

#define FIRST_FRAME ((uintptr_t)0x80400000)
#define SECOND_FRAMES ((uintptr_t)0x200000)
#define NO_MEMORY ((uintptr_t)0xc0000000)

static struct table tables[LEVELS][TABLES];
static uint32_t chance = SEED * 2654435761U + 1;

// `attempt` enters `stub` with sret, and returns its a0 when the next trap comes. Each access is made again, so that
// the simulator's fast path gets it too. A load comes before the atomic operation, whose faults QEMU 7.2 gets wrong.
uintptr_t attempt(uintptr_t address, uintptr_t value, uintptr_t stub);
extern const char resume[], load_stub[], store_stub[], add_stub[], jump_stub[];
__asm__(
    ".pushsection .text\n"
    "attempt: csrw sepc, a2; sret\n"
    ".balign 4\n resume: ret\n"
    "load_stub: lw a1, (a0); lw a0, (a0); ecall\n"
    "store_stub: sw a1, (a0); sw a1, (a0); ecall\n"
    "add_stub: lw a2, (a0); amoadd.w a1, a1, (a0); lw a0, (a0); ecall\n"
    "jump_stub: jr a0\n"
    ".popsection");

static uint32_t below(uint32_t limit) {
  chance ^= chance << 13;
  chance ^= chance >> 17;
  chance ^= chance << 5;
  return (chance >> 8) % limit;
}

static uint32_t load_immediate(uint32_t value) { return value << 20 | 0x513; }

// A frame has code in its middle, and the halves of an instruction at its ends.
static void fill_frame(uintptr_t frame) {
  volatile uint16_t* halves = (volatile uint16_t*)frame;
  volatile uint32_t* words = (volatile uint32_t*)frame;
  halves[0] = load_immediate(below(2048)) >> 16;
  halves[1] = ECALL;
  halves[PAGE / 2 - 1] = (uint16_t)load_immediate(0);
  words[CODE / 4] = load_immediate(below(2048));
  words[CODE / 4 + 1] = ECALL;
  for (int word = 0; word < 64; word++) words[DATA / 4 + word] = below(1 << 24);
}

// So few indices are used that a large page also leads to the frames, or else to no memory.
static unsigned choices_at(int level) { return level == 0 ? FRAMES : 2; }
static unsigned index_at(int level, unsigned choice) {
  return level == 0 ? choice : level == TOP ? (choice == 0 ? 1 : ENTRIES - 1) : 2 + choice;
}

static uintptr_t address_of(unsigned number) {
  uintptr_t address = 0;
  for (int level = 0; level < LEVELS; number /= choices_at(level++))
    address |= (uintptr_t)index_at(level, number % choices_at(level)) << shift_of(level);
  const unsigned unused = __riscv_xlen - shift_of(LEVELS);
  return (uintptr_t)((intptr_t)(address << unused) >> unused);
}

static uintptr_t random_entry(int level, unsigned index) {
  const unsigned kind = below(24);
  if (kind == 0) return below(1 << 20) & ~PTE_V;
  if (kind == 1) return entry_for((uintptr_t)tables[0], PTE_V) & (level == 0 ? UINTPTR_MAX : 0);
  if (level != 0 && kind < 20) return entry_for((uintptr_t)&tables[level - 1][below(TABLES)], PTE_V);
  uintptr_t flags = PTE_V | below(256) | (below(4) != 0 ? PTE_R : 0);
  if ((flags & (PTE_R | PTE_W | PTE_X)) == 0) flags |= PTE_X;
  if (level == 0) return entry_for(kind < 6 && index == 0 ? NO_MEMORY : FIRST_FRAME + below(FRAMES) * PAGE, flags);
  return leaf_for(FIRST_FRAME, level, flags) + (below(8) == 0 ? entry_for(PAGE, 0) : 0);
}

static void print(const uintptr_t* values, int count) {
  static char line[128];
  char* next = line;
  for (int i = 0; i < count; i++) {
    for (int shift = __riscv_xlen - 4; shift >= 0; shift -= 4) *next++ = "0123456789abcdef"[values[i] >> shift & 15];
    *next++ = i + 1 == count ? '\n' : ' ';
  }
  *next = 0;
  semihost(SYS_WRITE0, line);
}

static void change_a_table(void) {
  const unsigned kind = below(40);
  const int level = kind == 0 ? (int)below(LEVELS) : 0;
  const unsigned index = index_at(level, below(choices_at(level)));
  if (kind <= 4) tables[level][below(TABLES)].entries[index] = random_entry(level, index);
  if (kind == 0 || kind == 5) use_table(&tables[TOP][below(TABLES)], LEVELS);
  for (unsigned number = index; kind >= 1 && kind <= 4 && number < FRAMES << TOP; number += FRAMES)
    fence_page(address_of(number));
}

static void try_an_access(bool is_qemu) {
  static unsigned number;
  if (below(3) == 0) number = below(FRAMES << TOP);
  uintptr_t address = address_of(number);
  if (__riscv_xlen == 64 && below(50) == 0) address ^= (uintptr_t)1 << (__riscv_xlen - 1 - below(16));
  const char* const stubs[] = {load_stub, load_stub, store_stub, jump_stub, add_stub};
  const char* stub = stubs[below(5)];
  // QEMU 7.2 aborts, or reports another address, if an access crosses into no memory.
  const bool is_memory = index_of(address, 0) != 0 && (LEVELS < 4 || index_of(address, LEVELS - 2) == 2);
  const bool crosses = stub != add_stub && is_memory && index_of(address, 0) != FRAMES - 1 && below(4) == 0;
  address += crosses ? PAGE - 2 : stub == jump_stub ? CODE : DATA + 4 * below(64);
  const bool is_user = below(2);
  CSR_CLEAR(sstatus, STATUS_SUM | STATUS_MXR | STATUS_SPP);
  CSR_SET(sstatus, (below(2) ? STATUS_SUM : 0) | (below(6) == 0 ? STATUS_MXR : 0) | (is_user ? 0 : STATUS_SPP));
  // QEMU 7.2 keeps rights in its TLB that a later access must not have.
  if (is_qemu) RUN("sfence.vma");
  const uintptr_t to_user = (uintptr_t)USER_INDEX << shift_of(TOP);
  const uintptr_t in_page = (uintptr_t)stub & (((uintptr_t)1 << shift_of(TOP)) - 1);
  const uintptr_t result = attempt(address, load_immediate(below(2048)), is_user ? to_user + in_page : (uintptr_t)stub);
  const uintptr_t cause = CSR_READ(scause);
  if (crosses && stub == store_stub) RUN("fence.i");
  print((const uintptr_t[]){cause, (uintptr_t)stub, address, result, CSR_READ(stval), CSR_READ(sepc)}, 6);
}

int main(void) {
  for (uintptr_t frame = FIRST_FRAME; frame < FIRST_FRAME + FRAMES * PAGE; frame += PAGE) {
    fill_frame(frame);
    fill_frame(frame + SECOND_FRAMES);
  }
  for (int level = 0; level < LEVELS; level++) {
    for (struct table* table = tables[level]; table < tables[level] + TABLES; table++) {
      for (unsigned choice = 0; choice < choices_at(level); choice++)
        table->entries[index_at(level, choice)] = random_entry(level, index_at(level, choice));
      if (level != TOP) continue;
      table->entries[index_of(RAM_START, TOP)] = leaf_for(RAM_START, TOP, PTE_ALL);
      table->entries[USER_INDEX] = leaf_for(RAM_START, TOP, PTE_ALL | PTE_U);
    }
  }
  RUN("fence.i");
  const bool is_qemu = CSR_READ(marchid) != 0;
  CSR_WRITE(medeleg, 0xb3f7);
  CSR_WRITE(stvec, resume);
  use_table(tables[TOP], LEVELS);
  enter_supervisor_mode();
  for (int trial = 0; trial < TRIALS; trial++) {
    change_a_table();
    try_an_access(is_qemu);
  }
  // The bits that the hart has set.
  for (int level = 0; level < LEVELS; level++) {
    for (unsigned i = 0; i < TABLES * choices_at(level); i++)
      print((const uintptr_t[]){tables[level][i % TABLES].entries[index_at(level, i / TABLES)]}, 1);
  }
  return 0;
}
