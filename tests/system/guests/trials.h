// The handlers and the host program that the platform's tests run. Each trial is picked by name.
#pragma once

#include <weir/common.h>

struct relay_args {
  struct weir_handler next;
  weir_node host;
  uint16_t hops;
};

struct chatter_args {
  uint32_t mark;
  uint32_t messages;
};

enum { CHATTER_BYTES = 700 };

static inline uint32_t mix(uint32_t sum, char byte) { return sum * 31 + (unsigned char)byte; }

// Recurses for ever.
__attribute__((noinline)) static uint32_t descend(volatile uint32_t* above) {
  volatile uint32_t here = *above;
  return here == 0 ? descend(&here) + here : 0;
}
