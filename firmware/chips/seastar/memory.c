// Scratch memory: the image and its pools, the tables of nodes, Portals' objects, the mailboxes, and the stack.
// All of it is zero at boot, which is a valid state, so nothing is touched before its first use.
#include "firmware.h"

#define STACK_BYTES 0x2000

extern char __heap_start[];  // NOLINT(bugprone-reserved-identifier)

struct pending pendings[PENDINGS];
uint32_t pendings_touched;
uint32_t pendings_taken;
static struct pending* free_pendings;

struct sequences* sequences;
uint32_t* dropped_sources;
uint32_t* known_sources;
uint32_t* watched_nodes;
uint32_t* asked_nodes;
uint32_t* doubted_nodes;

static uint32_t unused;  // the address of what is left

static void* allocate(uint32_t bytes) {
  void* start = (void*)unused;
  unused += (bytes + 7) & ~7U;
  return start;
}

void memory_init(void) {
  if (boot.scratch_bytes < SEASTAR_MAILBOX_OFFSET(SEASTAR_MAILBOXES) + STACK_BYTES)
    weir_fail("SeaStar firmware: it needs 384 KiB of scratch memory");
  const uint32_t nodes = boot.table_nodes;
  unused = (uint32_t)__heap_start;
  dropped_sources = allocate((nodes + 7) / 8);
  known_sources = allocate((nodes + 7) / 8);
  watched_nodes = allocate((nodes + 7) / 8);
  asked_nodes = allocate((nodes + 7) / 8);
  doubted_nodes = allocate((nodes + 7) / 8);
  sequences = allocate(nodes * sizeof *sequences);
  if (unused + (SEASTAR_MAILBOXES - 1) * PORTALS_LEAST_ARENA > (uint32_t)mailbox_at(0))
    weir_fail("SeaStar firmware: the image and the sequence numbers of so many nodes do not fit in scratch memory");
}

void* memory_share(uint32_t share, uint32_t shares, uint32_t* bytes) {
  *bytes = ((uint32_t)mailbox_at(0) - unused) / shares & ~7U;
  return (void*)(unused + share * *bytes);
}

struct pending* pending_take(uint32_t spare) {
  if (!pool_has(spare)) {
    figures.pendings_exhausted++;
    return NULL;
  }
  pendings_taken++;
  struct pending* pending = free_pendings;
  if (pending != NULL) {
    free_pendings = pending->next;
  } else {
    pending = &pendings[pendings_touched];
    pending->index = (uint16_t)pendings_touched++;
  }
  return pending;
}

void pending_free(struct pending* pending) {
  pendings_taken--;
  pending->state = IDLE;
  pending->next = free_pendings;
  free_pendings = pending;
}
