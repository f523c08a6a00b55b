// What the C library and a handler need from the kernel.
#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include <weir/handler.h>

#include "console.h"
#include "libc/posix.h"
#include "system_calls.h"

const struct weir_image_stamp weir_image_stamp = {WEIR_ABI_VERSION, WEIR_IMAGE_HANDLER};

static inline uintptr_t call_kernel(uintptr_t number, uintptr_t first, uintptr_t second, uintptr_t third) {
  register uintptr_t a0 __asm__("a0") = first;
  register uintptr_t a1 __asm__("a1") = second;
  register uintptr_t a2 __asm__("a2") = third;
  register uintptr_t a7 __asm__("a7") = number;
  __asm__ volatile("ecall" : "+r"(a0) : "r"(a1), "r"(a2), "r"(a7) : "memory");
  return a0;
}

void weir_console_put(char character, bool is_error) { call_kernel(CALL_PUT, (unsigned char)character, is_error, 0); }

void weir_metric(const char* name, int64_t amount) {
  call_kernel(CALL_METRIC, (uintptr_t)name, (uint32_t)amount, (uint32_t)((uint64_t)amount >> 32));
}

_Noreturn void weir_refuse(const char* cause) {
  for (;;) call_kernel(CALL_REFUSE, (uintptr_t)cause, strlen(cause), 0);
}

// The simulator reads names only from the node's memory, so one in a packet must be copied.
bool weir_find_node(const char* name, weir_node* node) {
  char copy[128] = "";
  if (strlen(name) >= sizeof copy) return false;
  // NOLINTNEXTLINE(bugprone-not-null-terminated-result): the rest of the copy is zero
  const uint32_t found = call_kernel(CALL_FIND_NODE, (uintptr_t)memcpy(copy, name, strlen(name)), 0, 0);
  *node = (weir_node)found;
  return found != UINT32_MAX;
}

struct weir_handler weir_handler_named(const char* name) {
  const int32_t id = (int32_t)call_kernel(CALL_FIND_HANDLER, (uintptr_t)name, strlen(name), 0);
  if (id >= 0) return (struct weir_handler){weir_self(), (uint8_t)id, (uint8_t)weir_cpus()};
  fputs("this node has no handler called ", stderr);
  weir_fail(name);
}

REPLACEABLE void* sbrk(ptrdiff_t bytes) {
  const uintptr_t start = call_kernel(CALL_GROW, (uintptr_t)bytes, 0, 0);
  if (start == UINTPTR_MAX) errno = ENOMEM;
  return (void*)start;
}

void _exit(int code) {
  for (;;) call_kernel(code == 0 ? CALL_RETURN : CALL_ABORT, (uintptr_t)code, 0, 0);
}

ALSO_FOR_LIBC(sbrk);
