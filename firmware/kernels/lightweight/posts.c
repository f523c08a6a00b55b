// A process reaches handlers, disks and other hosts by posting work to the channel adapter. It polls for the outcome.
#include <weir/abi/adapter.h>

#include "kernel.h"

uint64_t post_for_process(uint64_t descriptor) {
  if (current->task->process.mtu == 0 || descriptor % 4 != 0 ||
      !owns(current, descriptor, sizeof(struct weir_work), true)) {
    return CALL_REFUSED;
  }
  const struct weir_work* work = (const struct weir_work*)descriptor;
  const bool receives = work->operation != (WEIR_WORK_SEND | WEIR_WORK_QUIET);
  const bool has_queue = receives || work->header.kind == WEIR_KIND_MESSAGE;
  if (has_queue && work->header.tag >= WEIR_FIRST_KERNEL_QUEUE && work->header.tag <= WEIR_LAST_KERNEL_QUEUE)
    return CALL_REFUSED;
  if (work->length != 0 && !owns(current, work->buffer, work->length, receives)) return CALL_REFUSED;
  WEIR_REGISTER(WEIR_ADAPTER_BASE, WEIR_ADAPTER_DOORBELL) = (uint32_t)descriptor;
  return 0;
}
