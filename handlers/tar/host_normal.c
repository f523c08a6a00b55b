// The host reads the files into buffers, each behind its header so that nothing is copied, and writes a buffer out
// once it holds a request's worth. It does not wait for a write until it needs the buffer again.
#include <string.h>

#include "archiver.h"

enum { BUFFERS = 4 };

struct buffer {
  struct weir_request write;
  char* bytes;
  uint32_t filled;
  uint64_t reads_needed;  // it is complete when this many have finished
};

// Buffers and reads are counted from the start, and take their slots in turn.
struct pipeline {
  struct buffer buffers[BUFFERS];
  struct weir_request reads[2];
  const struct archiver* archiver;
  uint64_t buffers_closed;
  uint64_t buffers_written;
  uint64_t reads_started;
  uint64_t reads_finished;
  uint64_t archive_bytes;
};

static struct buffer* open_buffer(struct pipeline* pipeline) {
  return &pipeline->buffers[pipeline->buffers_closed % BUFFERS];
}

static void finish_read(struct pipeline* pipeline) { weir_wait(&pipeline->reads[pipeline->reads_finished++ % 2]); }

static void write_complete_buffers(struct pipeline* pipeline) {
  for (; pipeline->buffers_written < pipeline->buffers_closed; pipeline->buffers_written++) {
    struct buffer* buffer = &pipeline->buffers[pipeline->buffers_written % BUFFERS];
    if (buffer->reads_needed > pipeline->reads_finished) return;
    weir_write_start(&buffer->write, &pipeline->archiver->archive, pipeline->archive_bytes, buffer->bytes,
                     buffer->filled);
    pipeline->archive_bytes += buffer->filled;
  }
}

// Starts writes until at most `left` closed buffers are without one.
static void drain(struct pipeline* pipeline, uint32_t left) {
  while (pipeline->buffers_closed - pipeline->buffers_written > left) {
    const struct buffer* oldest = &pipeline->buffers[pipeline->buffers_written % BUFFERS];
    while (pipeline->reads_finished < oldest->reads_needed) finish_read(pipeline);
    write_complete_buffers(pipeline);
  }
}

static void close_buffer(struct pipeline* pipeline) {
  open_buffer(pipeline)->reads_needed = pipeline->reads_started;
  pipeline->buffers_closed++;
}

// Where the next header or read goes.
static struct buffer* buffer_with_room(struct pipeline* pipeline) {
  if (open_buffer(pipeline)->filled < pipeline->archiver->job.request_bytes) return open_buffer(pipeline);
  close_buffer(pipeline);
  drain(pipeline, BUFFERS - 1);
  struct buffer* buffer = open_buffer(pipeline);
  if (pipeline->buffers_closed >= BUFFERS) weir_wait(&buffer->write);
  buffer->filled = 0;
  return buffer;
}

static void add_read(struct pipeline* pipeline, uint64_t offset, uint32_t length) {
  const uint32_t outstanding = pipeline->archiver->job.outstanding;
  struct buffer* buffer = buffer_with_room(pipeline);
  if (pipeline->reads_started - pipeline->reads_finished == outstanding) finish_read(pipeline);
  // Without prefetch, the host is done with one request before it makes the next.
  if (outstanding == 1) write_complete_buffers(pipeline);
  weir_read_start(&pipeline->reads[pipeline->reads_started++ % 2], &pipeline->archiver->contents, offset,
                  buffer->bytes + buffer->filled, length);
  buffer->filled += length;
  write_complete_buffers(pipeline);
}

void archive_on_host(struct archiver* archiver) {
  static struct pipeline pipeline;
  const uint32_t request_bytes = archiver->job.request_bytes;
  pipeline.archiver = archiver;
  for (int i = 0; i < BUFFERS; i++) pipeline.buffers[i].bytes = job_allocate(2 * request_bytes + MOST_HEADER_BYTES);

  for (const struct weir_listing_entry* entry = NULL; (entry = next_entry(archiver)) != NULL;) {
    struct buffer* buffer = buffer_with_room(&pipeline);
    buffer->filled += write_header(buffer->bytes + buffer->filled, entry);
    const uint64_t length = whole_blocks(entry->size);
    for (uint64_t at = 0; at < length; at += request_bytes)
      add_read(&pipeline, entry->offset + at, weir_min(length - at, (uint64_t)request_bytes));
  }
  struct buffer* last = open_buffer(&pipeline);
  memset(last->bytes + last->filled, 0, TAR_TRAILER);
  last->filled += TAR_TRAILER;
  close_buffer(&pipeline);
  drain(&pipeline, 0);
  // It follows the writes to the disks.
  weir_sync(&archiver->archive);
}
