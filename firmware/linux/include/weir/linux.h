// What a program from `weir cc --target linux` has beside <weir/host.h> and glibc.
#pragma once

#include <weir/host.h>

WEIR_BEGIN_C

// Loads a handler image onto this host's NIC, where it stays until the run ends. weir_find_handler() then finds its
// handlers on weir_self(). An image that is there already is not loaded again. A failure ends the program.
void weir_load_handlers(const char* path);

// Zeroed memory that weir_register_memory() takes, of up to 4 MiB. It lasts until the program ends. Null on failure.
void* weir_shared_memory(size_t bytes);

// For poll(): it is readable when a request is done, until weir_is_done() or a wait has found that out.
int weir_descriptor(void);

WEIR_END_C
