// What the network headers share.
#pragma once
#pragma GCC system_header

#include <endian.h>
#include <linux/types.h>
#include <stdint.h>
#include <sys/types.h>

// An IP header lies 14 bytes into its frame, so these structs need an alignment of only 2. Programs read the same
// bytes through several types, as for a checksum, so the structs may alias anything.
#define WEIR_BEGIN_WIRE _Pragma("pack(push, 2)")
#define WEIR_END_WIRE _Pragma("pack(pop)")
#define WEIR_WIRE __attribute__((__may_alias__))
