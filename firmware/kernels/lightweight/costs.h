// The page whose register charges for a system call. Assembly includes this too.
#pragma once

#include <weir/abi/seastar.h>

#ifdef FOR_SEASTAR
#define COSTS_BASE WEIR_SEASTAR_HOST_BASE
#else
#define COSTS_BASE WEIR_OS_BASE
#endif
