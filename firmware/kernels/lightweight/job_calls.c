// The calls that Linux does not have.
#include <weir/abi/adapter.h>

#include "../../runtime/services.h"
#include "transport.h"

// The simulator trusts the kernel with all of the node's memory, so the kernel vouches for a process's addresses.
static uint32_t forward_service(uint64_t address) {
  const struct weir_service_call* given = READABLE(struct weir_service_call, address);
  if (address % 8 != 0 || given == NULL || current->task->process.end > UINT32_MAX) return UINT32_MAX;
  struct weir_service_call call = *given;
  if (call.service == WEIR_SERVICE_EXIT || call.service == WEIR_SERVICE_TRAP || call.service == WEIR_SERVICE_ABORT)
    return UINT32_MAX;
  if (call.service != WEIR_SERVICE_NEXT_HOP) {
    if (call.length != 0 && (call.address = address_of(memory_of(current, call.address, call.length, false))) == 0)
      return UINT32_MAX;
    if (call.name != 0 && (call.name = address_of(READABLE(char, call.name))) == 0) return UINT32_MAX;
  }
  return call_service(&call);
}

// A process reaches handlers, disks and other hosts by posting work to the channel adapter. It polls for the outcome.
static uint64_t post(uint64_t descriptor) {
  struct weir_work* work = WRITABLE(struct weir_work, descriptor);
  if (current->task->process.mtu == 0 || descriptor % 4 != 0 || work == NULL) return CALL_REFUSED;
  const bool receives = work->operation != (WEIR_WORK_SEND | WEIR_WORK_QUIET);
  const bool has_queue = receives || work->header.kind == WEIR_KIND_MESSAGE;
  if (has_queue && work->header.tag >= WEIR_FIRST_KERNEL_QUEUE && work->header.tag <= WEIR_LAST_KERNEL_QUEUE)
    return CALL_REFUSED;
  const void* buffer = memory_of(current, work->buffer, work->length, receives);
  if (work->length != 0 && buffer == NULL) return CALL_REFUSED;
  work->buffer = address_of(buffer);
  __asm__ volatile("fence w, o" : : : "memory");
  WEIR_REGISTER(WEIR_ADAPTER_BASE, WEIR_ADAPTER_DOORBELL) = address_of(work);
  return 0;
}

uint64_t serve_job_call(uint64_t number, uint64_t first, uint64_t second) {
  switch (number) {
    case CALL_PORTALS:
      return driver_command(first, second);
    case CALL_OPEN:
      return job->has_network ? driver_open(first, second) : CALL_REFUSED;
    case CALL_WAIT:
      start_waiting(FOR_DOORBELL, first);
      return 0;
    case CALL_BARRIER:
      if (first) TELL_LAUNCHER(BARRIER, 1);
      return !current->task->in_barrier;
    case CALL_LEAVE:
      current->has_left = true;
      TELL_LAUNCHER(LEAVE, 1);
      return 0;
    case CALL_SERVICE:
      return forward_service(first);
    case CALL_POST:
      return post(first) ?: second != 0 ? post(second) : 0;
    case CALL_CHARGE_DISK:
      if (current->task->process.mtu != 0) WEIR_REGISTER(WEIR_OS_BASE, WEIR_OS_DISK_REQUEST) = (uint32_t)first;
      return 0;
    default:
      return (uint64_t)missing(number);
  }
}
