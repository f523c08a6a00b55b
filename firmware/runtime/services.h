// Calls the simulator's services, from machine mode.
#pragma once

#include <weir/abi/services.h>
#include <weir/common.h>

#include "libc/glue.h"

#define SERVICES(name) WEIR_REGISTER(WEIR_SERVICES_BASE, WEIR_SERVICES_##name)

static inline uint32_t call_service(const struct weir_service_call* call) {
  __asm__ volatile("" : : "r"(call) : "memory");
  SERVICES(CALL) = address_of(call);
  const uint32_t result = SERVICES(RESULT);
  __asm__ volatile("" : : "r"(call) : "memory");
  return result;
}

static inline void put_on_console(char character, bool is_error) {
  *(is_error ? &SERVICES(STDERR) : &SERVICES(STDOUT)) = (unsigned char)character;
}
