// Unpacks a message into its host's memory while it arrives, with the three handlers of sPIN.
#include <weir/handler.h>

#include "protocol.h"

// Runs first, and alone. It fetches the datatype that the host has posted.
WEIR_HEADER_HANDLER(unpack_header, const void* packet, uint32_t length) {
  (void)packet, (void)length;
  weir_host_read(DATATYPE_REGION, 0, weir_message_state(), sizeof(struct datatype));
}

static void write_to_host(uint32_t to, const uint8_t* from, uint32_t bytes) {
  weir_host_write(TARGET_REGION, to, from, bytes);
}

// A packet's offset alone says where its bytes go, so these runs need no order and no lock.
WEIR_PAYLOAD_HANDLER(unpack_payload, const uint8_t* packet, uint32_t length) {
  unpack(*(const struct datatype*)weir_message_state(), weir_message_offset(), packet, length, write_to_host);
}

// The host gets this notice of the message's length only when all those bytes are in its memory.
WEIR_COMPLETION_HANDLER(unpack_completion) {
  const uint32_t length = weir_message_offset();
  weir_send(weir_self(), NOTICE_QUEUE, &length, sizeof length);
}
