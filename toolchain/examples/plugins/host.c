// Gets a file's CRC from the switch, and the square root of its size from a device of its own.
#include <stdio.h>

#include <weir/device.h>
#include <weir/host.h>

#include "registers.h"

int main(void) {
  struct weir_file file;
  struct weir_call call = {0};
  if (!weir_open(&file, weir_node_named("storage0"), "input")) weir_fail("no input");
  if (!weir_find_handler(&call.handler, weir_node_named("switch0"), "checksum")) weir_fail("no handler");

  uint32_t crc = 0;
  call.stream_length = file.size;
  weir_invoke(&call, NULL, 0);
  weir_stream_read(&call, 0, &file, 0, file.size);
  WEIR_REGISTER(WEIR_DEVICES_BASE, ROOT_VALUE) = file.size;
  const uint32_t root = WEIR_REGISTER(WEIR_DEVICES_BASE, ROOT_VALUE);
  weir_receive(call.handler.node, call.reply_queue, &crc, sizeof crc);
  printf("crc %08x, root of size %u\n", (unsigned)crc, (unsigned)root);
  return 0;
}
