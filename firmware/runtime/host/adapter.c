// How a program that has its host to itself reaches the adapter.
#include "../services.h"
#include "queues.h"
#include "timer.h"

#define ADAPTER(name) WEIR_REGISTER(WEIR_ADAPTER_BASE, WEIR_ADAPTER_##name)

uint32_t weir_mtu(void) {
  static uint32_t mtu;
  return mtu != 0 ? mtu : (mtu = ADAPTER(MTU));
}

void weir_ring_doorbell(struct weir_request* request) { ADAPTER(DOORBELL) = address_of(&request->work); }

// The adapter's interrupt is enabled only here, where it ends the wfi without a trap; elsewhere it would end every wrs.
// Callers look at their requests after it is lowered, so no completion is missed.
void weir_await_completion(const struct weir_request* request) {
  (void)request;
  const uintptr_t external_interrupt = 1 << 11;
  __asm__ volatile("csrs mie, %0; wfi; csrc mie, %0" : : "r"(external_interrupt));
  ADAPTER(ACKNOWLEDGE) = 1;
}

void weir_await_completion_until(uint64_t deadline_ns) {
  const uintptr_t external_and_timer = 1 << 11 | 1 << 7;
  weir_set_alarm(weir_ticks_covering(deadline_ns));
  __asm__ volatile("csrs mie, %0; wfi; csrc mie, %0" : : "r"(external_and_timer));
  weir_set_alarm(UINT64_MAX);
  ADAPTER(ACKNOWLEDGE) = 1;
}

void weir_charge_disk_request(uint32_t length) { WEIR_REGISTER(WEIR_OS_BASE, WEIR_OS_DISK_REQUEST) = length; }
