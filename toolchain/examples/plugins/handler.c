// Has the switch's CRC engine check a stream.
#include <weir/device.h>
#include <weir/handler.h>

#include "registers.h"

#define CRC(name) WEIR_REGISTER(WEIR_DEVICES_BASE, CRC_##name)

WEIR_HANDLER(checksum, void) {
  const char* bytes = weir_stream();
  const uint32_t length = weir_stream_length();
  for (uint32_t at = 0; at < length;) {
    const uint32_t end = weir_min(at + weir_mtu(), length);
    for (; at + 4 <= end; at += 4) CRC(DATA) = *(const uint32_t*)(bytes + at);
    for (; at < end; at++) *(volatile char*)&CRC(DATA) = bytes[at];
    weir_release(bytes + end);
  }
  CRC(FINISH) = 1;
  weir_wait_while(&CRC(DONE), 0);
  const uint32_t crc = CRC(RESULT);
  weir_reply(&crc, sizeof crc);
}
