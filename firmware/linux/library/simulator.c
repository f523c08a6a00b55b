// How a Linux process calls the simulator's services: by semihosting, which needs nothing of the kernel.
#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "library.h"

enum { NUMBERS = 8 };
static _Thread_local const volatile void* numbered[NUMBERS];

uint32_t weir_number_of(const volatile void* pointer) {
  static _Thread_local uint32_t next;
  numbered[next % NUMBERS] = pointer;
  return next++ % NUMBERS + 1;
}

void* weir_pointer_numbered(uint32_t number) { return (void*)numbered[(number - 1) % NUMBERS]; }

// The three instructions must not be compressed, and must share a page.
static uint32_t semihost(const struct weir_service_call* call) {
  register uintptr_t a0 __asm__("a0") = WEIR_SEMIHOSTING_SERVICE;
  register const void* a1 __asm__("a1") = call;
  __asm__ volatile(
      ".balign 16; .option push; .option norvc; slli zero, zero, 0x1f; ebreak; srai zero, zero, 7; .option pop"
      : "+r"(a0)
      : "r"(a1)
      : "memory");
  return a0;
}

// The simulator cannot take a page fault, and wants addresses of 32 bits. So it is given copies in static memory.
uint32_t weir_service(const struct weir_service_call* call) {
  static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
  static char name[512], piece[32 << 10];
  struct weir_service_call copy = *call;
  if (call->service == WEIR_SERVICE_NEXT_HOP || call->service == WEIR_SERVICE_NEIGHBOUR) return semihost(&copy);
  const bool appends = call->service == WEIR_SERVICE_OUTPUT || call->service == WEIR_SERVICE_PRINT ||
                       call->service == WEIR_SERVICE_FILE_DATA || call->service == WEIR_SERVICE_IMAGE_DATA;
  pthread_mutex_lock(&lock);
  if (call->name != 0) strncpy(name, weir_pointer_numbered(call->name), sizeof name - 1);
  copy.name = (uintptr_t)name;
  copy.address = (uintptr_t)piece;
  uint32_t done = 0, result = 0;
  do {
    copy.length = weir_min(call->length - done, (uint32_t)sizeof piece);
    if (copy.length != 0) memcpy(piece, (char*)weir_pointer_numbered(call->address) + done, copy.length);
    if (call->service == WEIR_SERVICE_IMAGE_DATA) copy.value = call->value + done;
    result = semihost(&copy);
    done += copy.length;
  } while (appends && done < call->length);
  pthread_mutex_unlock(&lock);
  return result;
}

_Noreturn void weir_fail_with(const char* format, ...) {
  va_list arguments;
  va_start(arguments, format);
  fflush(stdout);
  vfprintf(stderr, format, arguments);
  va_end(arguments);
  fputc('\n', stderr);
  exit(1);
}

_Noreturn void weir_fail(const char* message) { weir_fail_with("%s", message); }
