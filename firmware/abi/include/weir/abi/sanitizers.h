// How code that was built with the compiler's sanitizers talks to the simulator. Nothing answers at these addresses,
// and the simulator takes the stores that would trap there.
#pragma once

// The byte at base + (address >> shift) says how many of the eight bytes at that address may be used: 0 for all, 1 to
// 7 for the first few, and any other value for none. It can only be written.
#define WEIR_SHADOW_SHIFT 3
#define WEIR_SHADOW_BASE_32 0xe0000000
#define WEIR_SHADOW_BYTES_32 0x20000000
#define WEIR_SHADOW_BASE_64 0x10000000000
#define WEIR_SHADOW_BYTES_64 0x1000000000

// Storing the address of a string at the base itself ends the run as a fault, with that string as its cause.
