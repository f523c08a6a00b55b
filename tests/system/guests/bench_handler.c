// Handlers for the tests of traffic sources and suites. EXTRA_ROUNDS makes one slower.
#include <stdio.h>

#include <weir/handler.h>

#ifndef EXTRA_ROUNDS
#define EXTRA_ROUNDS 0
#endif

__attribute__((noinline)) static void dawdle(uint32_t rounds) {
  for (volatile uint32_t round = 0; round < rounds; round++) continue;
}

// Drops a message that starts with '-', returns one that starts with '?', and forwards the rest in capitals. One that
// starts with 's' is slow.
WEIR_PACKET_HANDLER(shout, char* text, uint32_t length) {
  const char first = length == 0 ? ' ' : text[0];
  if (first == '-') return;
  if (first == '?') {
    weir_reply(text, length);
    return;
  }
  if (first == 's' || EXTRA_ROUNDS != 0) dawdle(first == 's' ? 1000 : EXTRA_ROUNDS);
  for (uint32_t at = 0; at < length; at++) text[at] -= text[at] >= 'a' && text[at] <= 'z' ? 'a' - 'A' : 0;
  weir_forward(text, length);
}

// Replies with one message: its arguments, and then its stream.
WEIR_HANDLER(echo, const char* args) {
  weir_reply_part(args, weir_args_length());
  for (uint32_t at = 0, length = weir_stream_length(), size = 0; at < length; at += size) {
    size = weir_min(weir_mtu(), length - at);
    weir_reply_part(weir_stream() + at, size);
    weir_release(weir_stream() + at + size);
  }
  weir_reply(NULL, 0);
}

WEIR_PACKET_HANDLER(print, const char* text, uint32_t length) { fwrite(text, 1, length, stdout); }

WEIR_PACKET_HANDLER(never_ends, const char* text, uint32_t length) { weir_forward_part(text, length); }

WEIR_HANDLER(never_releases, void) { weir_reply(weir_stream() + weir_stream_length() - 1, 1); }

// Sends itself on for ever, which no limit on one invocation's cycles would stop.
WEIR_HANDLER(spins, void) {
  const uint8_t id = (uint8_t)(WEIR_HANDLER_REGISTER(INVOKED_BY + 12) >> 16);
  weir_invoke((struct weir_handler){weir_self(), id, 1}, WEIR_ANY_CPU, NULL, 0);
}
