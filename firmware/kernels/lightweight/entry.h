// What the kernel's C and its assembly both need.
#pragma once

#include <weir/abi/seastar.h>

#define KERNEL_STACK_SHIFT 12

// The page whose register charges for a system call.
#ifdef FOR_SEASTAR
#define COSTS_BASE WEIR_SEASTAR_HOST_BASE
#else
#define COSTS_BASE WEIR_OS_BASE
#endif
