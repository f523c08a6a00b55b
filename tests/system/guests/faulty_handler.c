// Handlers that trip the checkers, and some that only come close. Each gets a stream and one number.
#include <string.h>

#include <weir/handler.h>

#include "trials.h"

static void answer(uint32_t number) {
  weir_release_all();
  weir_reply(&number, sizeof number);
}

enum release { NEVER, TOO_SOON, RIGHTLY };

static inline void sum_stream(enum release release) {
  const char* text = weir_stream();
  const uint32_t length = weir_stream_length();
  uint32_t sum = 0;
  for (uint32_t at = 0; at < length;) {
    const uint32_t end = weir_min(at + weir_mtu(), length);
    if (release == TOO_SOON) weir_release(text + end);
    for (; at < end; at++) sum += (unsigned char)text[at];
    if (release == RIGHTLY) weir_release(text + end);
  }
  weir_reply(&sum, sizeof sum);
}

WEIR_HANDLER(never_release, void) { sum_stream(NEVER); }
WEIR_HANDLER(release_too_soon, void) { sum_stream(TOO_SOON); }
WEIR_HANDLER(release_rightly, void) { sum_stream(RIGHTLY); }

WEIR_HANDLER(send_released, void) {
  weir_release_all();
  weir_reply(weir_stream(), 4);
}

WEIR_HANDLER(write_released, void) {
  weir_release_all();
  *(volatile char*)weir_stream() = 1;
  answer(0);
}

WEIR_HANDLER(message_byte, const int32_t* offset) { answer(((const volatile uint8_t*)offset)[*offset]); }
WEIR_HANDLER(stream_byte, const int32_t* offset) { answer(((const volatile uint8_t*)weir_stream())[*offset]); }
WEIR_HANDLER(stream_word, const int32_t* offset) { answer(*(const volatile uint32_t*)(weir_stream() + *offset)); }

WEIR_HANDLER(write_message, uint32_t* offset) {
  ((volatile char*)offset)[*offset] = 1;
  answer(0);
}

WEIR_HANDLER(send_message, const uint32_t* length) {
  weir_release_all();
  weir_reply(length, *length);
}

WEIR_HANDLER(copy_stream, const uint32_t* length) {
  static _Alignas(4) char copy[64];
  memcpy(copy, weir_stream(), *length);
  answer((unsigned char)copy[0]);
}

WEIR_HANDLER(measure_string, void) { answer(strlen(weir_stream())); }

// The host fills the stream too.
WEIR_HANDLER(read_again, const uint32_t* storage) {
  const struct weir_file input = {.node = (weir_node)*storage};
  weir_stream_read(0, &input, 0, 100);
  sum_stream(RIGHTLY);
}

WEIR_HANDLER(read_at_the_end, const uint32_t* storage) {
  const struct weir_file input = {.node = (weir_node)*storage};
  (void)*(const volatile char*)weir_stream();
  weir_release_all();
  weir_stream_read(0, &input, 0, 5);
}

// Works on long after the host has had its answer and returned, and then reads a released buffer if `errs`.
WEIR_HANDLER(linger, const uint32_t* errs) {
  answer(0);
  for (volatile int turn = 0; turn < 100000; turn++) continue;
  if (*errs) (void)*(const volatile char*)weir_stream();
}

WEIR_HANDLER(recurse, void) {
  volatile uint32_t start = 0;
  start = descend(&start);
}

// Touches only the far end of its frame.
WEIR_HANDLER(large_frame, const uint32_t* bytes) {
  volatile char frame[*bytes];
  frame[0] = 0;
  answer((unsigned char)frame[0]);
}

WEIR_HANDLER(endless, void) {
  for (;;) weir_release(weir_stream() + 1);
}

// Two instructions a turn.
WEIR_HANDLER(count_down, const uint32_t* turns) {
  uint32_t left = *turns;
  __asm__ volatile("1: addi %0, %0, -1\n bnez %0, 1b" : "+r"(left));
  answer(0);
}
