// Gives each inline function of the handler API a symbol, so that Rust can call it.
#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// NOLINTBEGIN(clang-diagnostic-keyword-macro)
#define static __attribute__((weak))
#define inline
// NOLINTEND(clang-diagnostic-keyword-macro)

#include <weir/handler.h>
