// What code that is compiled with -fsanitize or -fstack-protector calls. The simulator makes the reports.
#include <stddef.h>
#include <stdint.h>

#include <weir/abi/sanitizers.h>

#include "libc/glue.h"

#if __riscv_xlen == 64
#define SHADOW_BASE WEIR_SHADOW_BASE_64
#else
#define SHADOW_BASE WEIR_SHADOW_BASE_32
#endif

__attribute__((noinline)) _Noreturn void weir_sanitizer_report(const char* cause) {
  for (;;) *(const char* volatile*)SHADOW_BASE = cause;
}

// NOLINTBEGIN(bugprone-reserved-identifier): the compilers chose these names.

// ---- -fstack-protector

#ifndef __linux__
// Its zero ends a string, so that strcpy() cannot write it again.
REPLACEABLE const uintptr_t __stack_chk_guard = (uintptr_t)0x9e3779b9a5ff0a00;
#endif

REPLACEABLE _Noreturn void __stack_chk_fail(void) {
  weir_sanitizer_report("stack smashing: this function's frame was overwritten, probably past the end of an array");
}

// ---- -fsanitize=undefined

#define UNDEFINED(name, cause)                                                                          \
  REPLACEABLE void __ubsan_handle_##name(void) { weir_sanitizer_report("undefined behavior: " cause); } \
  REPLACEABLE void __ubsan_handle_##name##_abort(void) __attribute__((alias("__ubsan_handle_" #name)));

UNDEFINED(add_overflow, "signed integer overflow in an addition")
UNDEFINED(sub_overflow, "signed integer overflow in a subtraction")
UNDEFINED(mul_overflow, "signed integer overflow in a multiplication")
UNDEFINED(negate_overflow, "signed integer overflow in a negation")
UNDEFINED(divrem_overflow, "division by zero, or of the least integer by -1")
UNDEFINED(shift_out_of_bounds, "a shift by too much, or of a value that it does not fit")
UNDEFINED(out_of_bounds, "an index is out of bounds for its array")
UNDEFINED(pointer_overflow, "pointer arithmetic overflowed, or started from a null pointer")
UNDEFINED(vla_bound_not_positive, "the length of a variable-length array is not positive")
UNDEFINED(float_cast_overflow, "a floating-point value does not fit the type that it is converted to")
UNDEFINED(implicit_conversion, "an implicit conversion changed the value")
UNDEFINED(load_invalid_value, "a bool or an enum holds an invalid value")
UNDEFINED(invalid_builtin, "a built-in function that counts bits was given zero")
UNDEFINED(alignment_assumption, "a pointer is not aligned as was assumed")
UNDEFINED(function_type_mismatch, "a function was called through a pointer of another type")
UNDEFINED(nonnull_arg, "a null pointer was passed where none is allowed")
UNDEFINED(nonnull_return_v1, "a null pointer was returned where none is allowed")
UNDEFINED(builtin_unreachable, "code that was marked as unreachable was reached")
UNDEFINED(missing_return, "a function that should return a value did not")

struct type_mismatch {
  const char* file;
  uint32_t line, column;
  const void* type;
  uint8_t log_alignment;
};

REPLACEABLE void __ubsan_handle_type_mismatch_v1(const struct type_mismatch* wanted, uintptr_t pointer) {
  if (pointer == 0) weir_sanitizer_report("undefined behavior: use of a null pointer");
  weir_sanitizer_report(pointer % ((uintptr_t)1 << wanted->log_alignment) != 0
                            ? "undefined behavior: use of a pointer that is misaligned for its type"
                            : "undefined behavior: an access is out of bounds for its object");
}
REPLACEABLE void __ubsan_handle_type_mismatch_v1_abort(const struct type_mismatch*, uintptr_t)
    __attribute__((alias("__ubsan_handle_type_mismatch_v1")));

// ---- -fsanitize=address. The simulator sees every access and follows the heap, so the compiler only has to put red
// zones around variables.

// An image that has this is checked even without --check.
const char weir_asan = 1;

enum { GRANULE = 1 << WEIR_SHADOW_SHIFT, FORBIDDEN = 0xff, ALLOCA_RED_ZONE = 32 };

// `start` is aligned to a granule.
static void allow_only(uintptr_t start, size_t allowed, size_t bytes) {
  volatile uint8_t* shadow = (volatile uint8_t*)(SHADOW_BASE + start / GRANULE);
  for (size_t at = 0; at < bytes; at += GRANULE)
    *shadow++ = at + GRANULE <= allowed ? 0 : at < allowed ? allowed - at : FORBIDDEN;
}

static void forbid_after(uintptr_t start, size_t bytes, size_t with_red_zone) {
  const size_t whole = bytes & -(size_t)GRANULE;
  allow_only(start + whole, bytes - whole, with_red_zone - whole);
}

struct global {
  uintptr_t start;
  size_t bytes, with_red_zone;
  uintptr_t unused[5];
};

void __asan_register_globals(const struct global* globals, size_t count) {
  for (; count != 0; count--, globals++) forbid_after(globals->start, globals->bytes, globals->with_red_zone);
}

void __asan_poison_stack_memory(uintptr_t start, size_t bytes) { allow_only(start, 0, bytes); }
void __asan_unpoison_stack_memory(uintptr_t start, size_t bytes) { allow_only(start, bytes, bytes); }

void __asan_alloca_poison(uintptr_t start, size_t bytes) {
  allow_only(start - ALLOCA_RED_ZONE, 0, ALLOCA_RED_ZONE);
  forbid_after(start, bytes, (bytes + 2 * ALLOCA_RED_ZONE - 1) & -(size_t)ALLOCA_RED_ZONE);
}

// A new frame has no red zones, whatever was there before, so these need do nothing.
void __asan_allocas_unpoison(void) {}
void __asan_handle_no_return(void) {}
void __asan_unregister_globals(void) {}
void __asan_before_dynamic_init(void) {}
void __asan_after_dynamic_init(void) {}

// NOLINTEND(bugprone-reserved-identifier)
