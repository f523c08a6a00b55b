// Room for a random handler, under the name that Grep's host program asks for.
#include <weir/handler.h>

WEIR_HANDLER(grep, void) { __asm__ volatile(".ascii \"WEIRFUZZ\"; .fill 0x1000 - 8" : : : "t0", "t1", "memory"); }
