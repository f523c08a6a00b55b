// A bad neighbour: it lets its stream fill up, and then keeps the CPU and every buffer until it is told to go on.
#include <weir/handler.h>

static atomic_uint let_go;

WEIR_HANDLER(hog, const void* args) {
  (void)args;
  const volatile char* stream = weir_stream();
  const uint32_t length = weir_stream_length();
  const uint32_t window_bytes = weir_min(weir_window() * weir_mtu(), length);
  (void)stream[window_bytes - 1];
  weir_reply(&window_bytes, sizeof window_bytes);
  while (!atomic_load_explicit(&let_go, memory_order_relaxed)) continue;

  for (uint32_t at = 0; at < length;) {
    at = weir_min(weir_buffer_end(at), length);
    (void)stream[at - 1];
    weir_release(weir_stream() + at);
  }
  weir_reply(NULL, 0);
}

WEIR_HANDLER(go_on, const void* args) {
  (void)args;
  atomic_store(&let_go, true);
}
