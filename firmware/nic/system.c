// What the C library needs, so that printf() and weir_fail() work in the firmware.
#include <unistd.h>

#include <weir/abi/services.h>

#include "nic.h"

void weir_console_put(char character, bool is_error) {
  WEIR_REGISTER(WEIR_SERVICES_BASE, is_error ? WEIR_SERVICES_STDERR : WEIR_SERVICES_STDOUT) = (unsigned char)character;
}

void _exit(int code) {
  // Firmware has no good end.
  const struct weir_service_call call = {.service = WEIR_SERVICE_EXIT, .value = code != 0 ? (uint32_t)code : 1};
  __asm__ volatile("" : : "r"(&call) : "memory");
  WEIR_REGISTER(WEIR_SERVICES_BASE, WEIR_SERVICES_CALL) = (uint32_t)&call;
  for (;;) __asm__ volatile("wfi");
}
