// For handlers: passes the chosen records of a stream on to the invoker. It is all inline, so that the test is too.
#pragma once

#include <weir/handler.h>

#include "records.h"

typedef bool record_test(const void* context, int32_t key);

// Holds one buffer at a time, and so works with any MTU and window.
struct record_reader {
  uint32_t at;
  uint32_t buffer_end;
  uint32_t mtu;
};

static inline struct record_reader record_reader_start(void) {
  const uint32_t mtu = weir_mtu();
  return (struct record_reader){0, mtu, mtu};
}

// The count must not reach beyond the buffer.
static inline void record_reader_advance(struct record_reader* reader, uint32_t count) {
  reader->at += count;
  if (reader->at != reader->buffer_end) return;
  weir_release(weir_stream() + reader->at);
  reader->buffer_end += reader->mtu;
}

// The MTU is a multiple of 32 bytes, so the key is whole in the record's first buffer.
static inline void filter_split_record(struct record_reader* reader, record_test* keeps, const void* context) {
  const bool kept = keeps(context, *(const int32_t*)(weir_stream() + reader->at));
  for (uint32_t left = sizeof(struct record); left != 0;) {
    const uint32_t count = weir_min(left, reader->buffer_end - reader->at);
    if (kept) weir_reply_part(weir_stream() + reader->at, count);
    record_reader_advance(reader, count);
    left -= count;
  }
}

// Of the records from the reader to `end`, which all lie in one buffer. Neighbours that are kept share a packet.
static inline void filter_whole_records(struct record_reader* reader, uint32_t end, record_test* keeps,
                                        const void* context) {
  const struct record* run = (const struct record*)(weir_stream() + reader->at);
  const struct record* const last = (const struct record*)(weir_stream() + end);
  for (const struct record* record = run; record != last; record++) {
    if (keeps(context, record->key)) continue;
    if (run != record) weir_reply_part(run, (record - run) * sizeof *run);
    run = record + 1;
  }
  if (run != last) weir_reply_part(run, (last - run) * sizeof *run);
  record_reader_advance(reader, end - reader->at);
}

// Filters the next `bytes` of the stream, and answers each request with one message.
__attribute__((always_inline)) static inline void filter_records(struct record_reader* reader, uint32_t bytes,
                                                                 uint32_t request_bytes, record_test* keeps,
                                                                 const void* context) {
  for (const uint32_t end = reader->at + bytes; reader->at != end;) {
    const uint32_t request_end = reader->at + weir_min(request_bytes, end - reader->at);
    while (reader->at != request_end) {
      const uint32_t whole_end = whole_records(weir_min(reader->buffer_end, request_end));
      if (whole_end != reader->at) {
        filter_whole_records(reader, whole_end, keeps, context);
      } else {
        filter_split_record(reader, keeps, context);
      }
    }
    weir_reply(NULL, 0);
  }
}
