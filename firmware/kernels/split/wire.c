// Receives an interface's frames, and steers each to the hart of its connection.
#include "checksum.h"
#include "memory.h"
#include "tcp_state.h"

#define FRAME_BUFFERS 32

struct wire {
  struct tcp* const* stacks;
  uint32_t interface;
  uint32_t hart;  // that gets the events
  bool is_shared;
};

struct frame_buffer {
  struct action arrival;
  const struct wire* wire;
  uint32_t length;
  _Alignas(LINE_BYTES) char bytes[FRAME_GAP + WEIR_MAX_FRAME];
};

// Interface i belongs to hart i % harts. If harts are left over, hart h helps with interface h % interfaces.
uint32_t first_hart_of(uint32_t interface) { return interface % layout.harts; }

static uint32_t harts_of(uint32_t interface) {
  if (layout.harts <= layout.interface_count) return 1;
  return (layout.harts - interface + layout.interface_count - 1) / layout.interface_count;
}

bool hart_serves(uint32_t hart, uint32_t interface) {
  return hart == first_hart_of(interface) || hart % layout.interface_count == interface;
}

// Multiples of the golden ratio spread any evenly spaced ports evenly.
uint32_t hart_for(uint32_t interface, uint32_t port) {
  const uint64_t helper = (uint64_t)(port * 2654435769U) * harts_of(interface) >> 32;
  return first_hart_of(interface) + (uint32_t)helper * layout.interface_count;
}

static void offer(struct frame_buffer* buffer) {
  post(&(struct weir_command){.operation = WEIR_RECEIVE_FRAME,
                              .device = layout.interfaces[buffer->wire->interface],
                              .length = WEIR_MAX_FRAME,
                              .to = place_of(buffer->bytes + FRAME_GAP),
                              .signals[0] = signal_for(buffer->wire->hart, &buffer->arrival)});
}

static void take_frame(struct action* action, const struct weir_event* event) {
  struct frame_buffer* buffer = OWNER_OF(action, struct frame_buffer, arrival);
  const struct wire* wire = buffer->wire;
  if (event && wire->is_shared) {
    const uint32_t hart = hart_for(wire->interface, swap16(((const struct headers*)buffer->bytes)->from_port));
    if (hart != wire->hart) {
      buffer->length = event->length;
      hart_post(hart, action);
      return;
    }
  }
  tcp_input(wire->stacks[this_hart()], buffer->bytes + FRAME_GAP, event ? event->length : buffer->length);
  offer(buffer);
}

void wire_listen(uint32_t interface, struct tcp* const* stacks, uint32_t hart) {
  struct wire* wire = allocate(sizeof *wire);
  *wire = (struct wire){stacks, interface, hart, this_node == layout.host && harts_of(interface) > 1};
  for (uint32_t i = 0; i < FRAME_BUFFERS; i++) {
    struct frame_buffer* buffer = allocate(sizeof *buffer);
    buffer->arrival.run = take_frame;
    buffer->wire = wire;
    offer(buffer);
  }
}
