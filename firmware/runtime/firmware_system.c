// What the C library needs, so that printf() and weir_fail() work in firmware. An image may define its own.
#include <unistd.h>

#include "console.h"
#include "services.h"

__attribute__((weak)) void weir_console_put(char character, bool is_error) { put_on_console(character, is_error); }

__attribute__((weak)) void _exit(int code) {
  // Firmware has no good end.
  call_service(&(struct weir_service_call){.service = WEIR_SERVICE_EXIT, .value = code != 0 ? (uint32_t)code : 1});
  for (;;) __asm__ volatile("wfi");
}
