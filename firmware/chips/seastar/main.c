// The main loop: it serves the hardware and the mailboxes, and sleeps when a whole pass has found nothing to do.
#include <weir/abi/boot.h>
#include <weir/abi/services.h>

#include "firmware.h"

_Static_assert(WEIR_SERVICES_BOOT_RECORD == 8, "start.S");

EXPORTED const struct weir_image_stamp weir_image_stamp = {WEIR_ABI_VERSION, WEIR_IMAGE_SEASTAR_FIRMWARE};

struct weir_seastar_boot boot;

static void serve_completion(void) {
  const uint32_t done = CHIP(TAKE_DONE);
  struct pending* pending = &pendings[WEIR_SEASTAR_DONE_TAG(done) - 1];
  if (!(done & WEIR_SEASTAR_DONE_RECEIVE)) {
    send_left_engine(pending);
    return;
  }
  const uint32_t status = WEIR_SEASTAR_DONE_STATUS(done);
  if (status == WEIR_SEASTAR_BAD_CRC) figures.crc_errors++;
  if (pending->client != NULL) {
    transfer_received(pending, status == WEIR_SEASTAR_OK);
  } else if (status == WEIR_SEASTAR_CUT_SHORT) {
    kernel_received(pending, SEASTAR_NOT_BOOTED);
  } else {
    kernel_received(pending, status == WEIR_SEASTAR_OK ? SEASTAR_OK : SEASTAR_CORRUPT);
  }
}

static void serve_memory_error(void) {
  if (CHIP(TAKE_ECC) & WEIR_SEASTAR_ECC_UNCORRECTABLE)
    weir_fail("SeaStar firmware: scratch memory has an error that ECC cannot correct");
  figures.ecc_corrections++;
}

// A completion comes before a header, since it gives back what the header may need. Either may post the kernel an
// event.
static bool serve_hardware(uint32_t events) {
  if (events & (WEIR_SEASTAR_ECC_WAITS | WEIR_SEASTAR_TIMER_DUE)) {
    events& WEIR_SEASTAR_ECC_WAITS ? serve_memory_error() : timer_serve();
    return true;
  }
  if (!kernel_has_room(2)) return false;
  if (events & WEIR_SEASTAR_DONE_WAITS) serve_completion();
  if (events & WEIR_SEASTAR_HEADER_WAITS) receive_header();
  return true;
}

// start.S calls it.
EXPORTED _Noreturn void firmware_main(const struct weir_seastar_boot* record) {
  boot = *record;
  memory_init();
  for (;;) {
    const uint32_t start = low_cycles();
    uint32_t events;
    __asm__ volatile("lr.w %0, (%1)" : "=r"(events) : "r"(&CHIP(EVENTS)) : "memory");
    bool served = events & (WEIR_SEASTAR_HEADER_WAITS | WEIR_SEASTAR_DONE_WAITS | WEIR_SEASTAR_TIMER_DUE |
                            WEIR_SEASTAR_ECC_WAITS) &&
                  serve_hardware(events);
    send_report_finished();
    served |= clients_serve();
    served |= kernel_serve();
    if (served) continue;
    figures.idle_cycles += low_cycles() - start;
    figures.idle_passes++;
    __asm__ volatile("wrs.nto" : : : "memory");  // until the events differ from what `lr` read
  }
}
