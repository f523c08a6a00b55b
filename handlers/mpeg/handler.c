// The frame filter on the switch: only the I frames go on to the host.
#include <weir/handler.h>

#include "frame_filter.h"
#include "protocol.h"

static void send_kept(void* context, const uint8_t* bytes, size_t count) {
  (void)context;
  weir_reply_part(bytes, count);
}

WEIR_HANDLER(filter_frames, const struct mpeg_args* args) {
  const uint8_t* stream = (const uint8_t*)weir_stream();
  const uint32_t length = weir_stream_length();
  struct frame_filter filter;
  frame_filter_init(&filter, send_kept, NULL);
  for (uint32_t at = 0; at < length;) {
    const uint32_t request_end = at + weir_min(args->request_bytes, length - at);
    for (uint32_t end = 0; at < request_end; at = end) {
      end = weir_min(weir_buffer_end(at), request_end);
      frame_filter_feed(&filter, stream + at, end - at);
      weir_release(stream + end);
    }
    if (at == length) frame_filter_finish(&filter);
    weir_reply(NULL, 0);
  }
}
