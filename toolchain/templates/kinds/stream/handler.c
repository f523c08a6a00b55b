// Runs on the switch. It counts the lines of a stream as it comes from the disks, so the host never sees the data.
#include <weir/handler.h>

WEIR_HANDLER(count_lines, const char* separator) {
  const char* text = weir_stream();
  const uint32_t length = weir_stream_length();
  const char wanted = *separator;
  uint32_t lines = 0;
  for (uint32_t at = 0; at < length;) {
    const uint32_t end = weir_min(at + weir_mtu(), length);
    for (; at < end; at++) lines += text[at] == wanted;  // stalls until this part has arrived
    weir_release(text + end);                            // makes room for the rest
  }
  weir_reply(&lines, sizeof lines);
}
