// What the parts of the Linux library, and the agent, share.
#pragma once

#include <weir/abi/device_file.h>
#include <weir/abi/services.h>
#include <weir/linux.h>

#include "../../runtime/libc/glue.h"

// The first call opens the device, and waits while another process has it.
const struct weir_device_facts* weir_facts(void);

// Its `name` and `address` are from address_of().
uint32_t weir_service(const struct weir_service_call* call);

static inline uint32_t weir_service_with(enum weir_service service, uint64_t value, const void* data, size_t length) {
  return weir_service(
      &(struct weir_service_call){.service = service, .address = address_of(data), .length = length, .value = value});
}

// As weir_fail(), with printf()'s format.
__attribute__((format(printf, 1, 2))) _Noreturn void weir_fail_with(const char* format, ...);
