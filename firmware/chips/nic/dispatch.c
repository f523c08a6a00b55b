// Starts handlers on the application cores, and maps the packets of their streams.
#include "nic.h"

static uint32_t jump_table[WEIR_MAX_HANDLERS];
static uint32_t cpus;  // 0 until the table is filled

static void fill_jump_table(void) {
  cpus = NIC(CPUS);
  for (uint32_t id = 0; id < WEIR_MAX_HANDLERS; id++) {
    NIC(HANDLER_ID) = id;
    jump_table[id] = NIC(HANDLER_PC);
    if (jump_table[id] == 0) break;
  }
}

// Of the CPUs with a bit in `candidates`, the bit of the one with the fewest runs, or 0. Ties go to the lowest.
static uint32_t least_loaded(uint32_t candidates) {
  uint32_t best = 0;
  for (uint32_t cpu = 0, least = UINT32_MAX; cpu < cpus && least != 0; cpu++) {
    if (!(candidates >> cpu & 1)) continue;
    const uint32_t load = NIC_WORD(LOAD, cpu);
    if (load >= least) continue;
    least = load;
    best = 1U << cpu;
  }
  return best;
}

// A bit for each CPU that is to run the invocation, or 0 if it must wait.
static uint32_t choose_cpus(uint8_t named) {
  const uint32_t room = NIC(ROOM);
  if (named < WEIR_TEAM_OF(0)) return room & 1U << named;
  uint32_t chosen = 0;
  for (uint32_t wanted = named == WEIR_ANY_CPU ? 1 : named - WEIR_TEAM_OF(0); wanted != 0; wanted--) {
    const uint32_t next = least_loaded(room & ~chosen);
    if (next == 0) return 0;
    chosen |= next;
  }
  return chosen;
}

bool dispatch(const struct weir_header* header, uint32_t events) {
  if (!(events & WEIR_NIC_LOADED)) return false;
  if (cpus == 0) fill_jump_table();
  uint32_t chosen = choose_cpus(header->cpu);
  if (chosen == 0) return false;
  for (uint32_t cpu = 0; chosen != 0; chosen >>= 1, cpu++) {
    if (chosen & 1) NIC_WORD(WORK_QUEUE, cpu) = jump_table[header->handler];
  }
  NIC(START) = 1;
  return true;
}

void store_in_stream(const struct weir_header* header) {
  uint32_t readers = NIC(READERS);
  if (readers != 0 && (header->address - WEIR_STREAM_BASE) % mtu == 0) {
    const uint32_t buffer = NIC(NEW_BUFFER);
    for (uint32_t cpu = 0; readers != 0; readers >>= 1, cpu++) {
      if (readers & 1) NIC_WORD(ATB, cpu) = buffer;
    }
  }
  NIC(FILL) = 1;
}
