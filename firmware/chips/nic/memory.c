// Two pools. Each reuses what was given back, and otherwise takes memory that it has not touched yet.
#include <weir/abi/services.h>

#include "nic.h"

enum { STACK_BYTES = 4096 };

extern char heap_start[] __asm__("__heap_start");

struct spare {
  struct spare* next;
  uint32_t slot;
};

static struct spare* spare_records;
static char* fresh_record = heap_start;
static char* heap_end;

static struct spare* spare_slots;
static uint32_t fresh_slot;
static uint32_t free_slots;

void memory_init(void) {
  heap_end = (char*)WEIR_REGISTER(WEIR_SERVICES_BASE, WEIR_SERVICES_BOOT_RECORD) - STACK_BYTES;
  fresh_slot = NIC(PACKET_MEMORY);
  free_slots = NIC(PACKET_MEMORY_BYTES) / mtu;
}

void* memory_take(uint32_t bytes) {
  if (heap_end - fresh_record < (ptrdiff_t)bytes)
    weir_fail("the NIC's firmware has too many requests and packets to track; raise nic.protocol.memory.size");
  fresh_record += bytes;
  return fresh_record - bytes;
}

uint32_t records_left(void) { return heap_end > fresh_record ? (heap_end - fresh_record) / RECORD_BYTES : 0; }

void* record_take(void) {
  struct spare* record = spare_records;
  if (record == NULL) return memory_take(RECORD_BYTES);
  spare_records = record->next;
  return record;
}

void record_give(void* record) {
  ((struct spare*)record)->next = spare_records;
  spare_records = record;
}

uint32_t slots_free(void) { return free_slots; }

uint32_t slot_take(void) {
  free_slots--;
  struct spare* spare = spare_slots;
  if (spare == NULL) {
    fresh_slot += mtu;
    return fresh_slot - mtu;
  }
  const uint32_t slot = spare->slot;
  spare_slots = spare->next;
  record_give(spare);
  return slot;
}

void slot_give(uint32_t slot) {
  struct spare* spare = record_take();
  *spare = (struct spare){spare_slots, slot};
  spare_slots = spare;
  free_slots++;
}
