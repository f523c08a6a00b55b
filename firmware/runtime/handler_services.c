// Timers, locks, kept buffers and the host's memory.
#include <string.h>

#include <weir/handler.h>

#include "data_buffers.h"

#define OPERAND(index) WEIR_HANDLER_REGISTER(OPERANDS + 4 * (index))

extern const struct weir_handler_image weir_handler_image;

uint8_t weir_id_of_entry(const void* entry) {
  const uint32_t index = ((uintptr_t)entry - weir_handler_image.handlers) / sizeof(struct weir_handler_entry);
  return (uint8_t)(weir_handler_image.first_id + index);
}

weir_node weir_neighbour(uint32_t port) {
  OPERAND(0) = port;
  return (weir_node)WEIR_HANDLER_REGISTER(NEIGHBOUR);
}

bool weir_command_timer(uint32_t command, uint32_t key, uint64_t nanoseconds) {
  OPERAND(0) = key;
  OPERAND(1) = (uint32_t)nanoseconds;
  OPERAND(2) = (uint32_t)(nanoseconds >> 32);
  WEIR_BARRIER();
  WEIR_HANDLER_REGISTER(TIMER) = command;
  return WEIR_HANDLER_REGISTER(TIMER_WAS_SET);
}

// `users` counts the holder and those that wait, so only a lock that is contended needs the hardware.
void weir_lock(struct weir_mutex* lock) {
  if (__atomic_fetch_add(&lock->users, 1, __ATOMIC_ACQUIRE) == 0) return;
  WEIR_HANDLER_REGISTER(SEMAPHORE_WAIT) = (uint32_t)(uintptr_t)lock;
  __atomic_fetch_add(&lock->users, 0, __ATOMIC_ACQUIRE);
}

bool weir_try_lock(struct weir_mutex* lock) {
  uint32_t none = 0;
  return __atomic_compare_exchange_n(&lock->users, &none, 1, false, __ATOMIC_ACQUIRE, __ATOMIC_RELAXED);
}

void weir_unlock(struct weir_mutex* lock) {
  const uint32_t users = __atomic_fetch_sub(&lock->users, 1, __ATOMIC_RELEASE);
  if (users == 0) weir_fail("weir_unlock() was called on a lock that nobody holds");
  if (users > 1) WEIR_HANDLER_REGISTER(SEMAPHORE_POST) = (uint32_t)(uintptr_t)lock;
}

uint32_t weir_kept_length(const void* kept) {
  OPERAND(0) = (uint32_t)(uintptr_t)kept;
  return WEIR_HANDLER_REGISTER(KEPT_LENGTH);
}

void weir_forward_kept(const void* data, uint32_t length) {
  WEIR_BARRIER();
  WEIR_HANDLER_REGISTER(SEND_FROM) = (uint32_t)(uintptr_t)data;
  WEIR_HANDLER_REGISTER(FORWARD_KEPT) = length;
  weir_discard(data);
}

uint32_t weir_host_bytes(uint32_t region) {
  OPERAND(0) = region;
  return WEIR_HANDLER_REGISTER(HOST_BYTES);
}

// A short transfer need not ask for the MTU.
static inline uint32_t next_piece(uint32_t length) {
  return length <= WEIR_MIN_MTU ? length : weir_min(length, weir_mtu());
}

void weir_host_write(uint32_t region, uint32_t offset, const void* data, uint32_t length) {
  OPERAND(0) = region;
  for (uint32_t at = 0, count = 0; at < length; at += count) {
    count = next_piece(length - at);
    const void* from = in_data_buffer_or_copied((const char*)data + at, count);
    WEIR_BARRIER();
    OPERAND(1) = offset + at;
    WEIR_HANDLER_REGISTER(SEND_FROM) = (uint32_t)(uintptr_t)from;
    WEIR_HANDLER_REGISTER(HOST_WRITE) = count;
    WEIR_BARRIER();
  }
}

void weir_host_read(uint32_t region, uint32_t offset, void* to, uint32_t length) {
  OPERAND(0) = region;
  for (uint32_t at = 0, count = 0; at < length; at += count) {
    count = next_piece(length - at);
    WEIR_BARRIER();
    OPERAND(1) = offset + at;
    WEIR_HANDLER_REGISTER(HOST_READ) = count;
    WEIR_BARRIER();
    if ((char*)to + at != weir_send_buffer()) memmove((char*)to + at, weir_send_buffer(), count);
  }
}
