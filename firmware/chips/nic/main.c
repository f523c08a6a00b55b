// The main loop: it serves all that can be served, and then waits for an event.
#include <weir/abi/boot.h>
#include <weir/abi/services.h>
#include <weir/device.h>

#include "nic.h"

_Static_assert(WEIR_SERVICES_BOOT_RECORD == 8, "start.S");

const struct weir_image_stamp weir_image_stamp = {WEIR_ABI_VERSION, WEIR_IMAGE_NIC_FIRMWARE};

weir_node self;
uint32_t mtu;

uint32_t lane_of(uint8_t kind) {
  if (kind == WEIR_KIND_STREAM) return WEIR_NIC_STREAM_LANE;
  if (kind == WEIR_KIND_INVOKE || kind == WEIR_KIND_PACKET) return WEIR_NIC_INVOKE_LANE;
  return kind == WEIR_KIND_STREAM_ASK || kind == WEIR_KIND_STREAM_CREDIT ? WEIR_NIC_CONTROL_LANE : WEIR_NIC_PLAIN_LANE;
}

bool has_room(uint32_t events, const struct weir_header* header) {
  return events & (header->destination == self ? WEIR_NIC_SELF_ROOM : WEIR_NIC_WIRE_ROOM) << lane_of(header->kind);
}

static bool serve_input(uint32_t input, uint32_t events) {
  union header packet;
  NIC(SELECT) = input;
  for (int i = 0; i < 4; i++) packet.words[i] = NIC_WORD(HEADER, i);
  const struct weir_header* header = &packet.fields;
  if (header->destination != self) {
    if (!has_room(events, header)) return false;
    NIC(RELAY) = 1;
    return true;
  }
  switch (header->kind) {
    case WEIR_KIND_MESSAGE:
    case WEIR_KIND_MESSAGE_END:
      return take_message(&packet);
    case WEIR_KIND_INVOKE:
    case WEIR_KIND_PACKET:
      return dispatch(header, events);
    case WEIR_KIND_STREAM:
      store_in_stream(header);
      return true;
    case WEIR_KIND_STREAM_CREDIT:
      take_credit(&packet);
      return true;
    default:
      NIC(PASS) = 1;
      return true;
  }
}

int main(void) {
  self = (weir_node)NIC(NODE);
  mtu = NIC(MTU);
  memory_init();
  table_init();
  send_init();
  for (;;) {
    const uint32_t events = NIC(EVENTS);
    bool served = events & WEIR_NIC_POSTED;
    if (served) take_work();
    for (uint32_t full = events & WEIR_NIC_INPUTS_FULL, input = 0; full != 0; full >>= 1, input++) {
      if (full & 1) served |= serve_input(input, events);
    }
    served |= send_next_packet(events);
    if (!served) weir_wait_while(&NIC(EVENTS), events);
  }
}
