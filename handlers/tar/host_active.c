// The host sends the switch the headers and says where the files lie. It sees none of their data.
#include "archiver.h"

enum { HEADER_ROOM = MOST_EXTENTS * TAR_BLOCK, MOST_REQUESTS = 4096, LONGEST_STRETCH = 1 << 30, SENDS_AHEAD = 8 };

// What one invocation writes.
struct stretch {
  struct extent extents[MOST_EXTENTS];
  uint32_t extent_count;
  uint32_t length;
  uint32_t header_bytes;
  _Alignas(128) char headers[HEADER_ROOM + MOST_HEADER_BYTES];
};

// The data of a file whose header is out already.
struct remainder {
  uint64_t offset;
  uint64_t length;
};

// True if it reaches the end of the archive.
static bool plan_stretch(struct archiver* archiver, struct stretch* stretch, struct remainder* file) {
  const uint32_t limit = weir_min((uint64_t)MOST_REQUESTS * archiver->job.request_bytes, (uint64_t)LONGEST_STRETCH);
  stretch->extent_count = stretch->length = stretch->header_bytes = 0;
  while (stretch->extent_count < MOST_EXTENTS && stretch->header_bytes < HEADER_ROOM && stretch->length < limit) {
    if (file->length != 0) {
      const uint32_t length = weir_min(file->length, (uint64_t)(limit - stretch->length));
      stretch->extents[stretch->extent_count++] = (struct extent){file->offset, stretch->length, length};
      stretch->length += length;
      *file = (struct remainder){file->offset + length, file->length - length};
      continue;
    }
    const struct weir_listing_entry* entry = next_entry(archiver);
    if (entry == NULL) return true;
    const uint32_t bytes = write_header(stretch->headers + stretch->header_bytes, entry);
    stretch->header_bytes += bytes;
    stretch->length += bytes;
    *file = (struct remainder){entry->offset, whole_blocks(entry->size)};
  }
  return false;
}

// The last few sends.
struct sends {
  struct weir_request requests[SENDS_AHEAD];
  uint32_t started;
};

static struct weir_request* next_send(struct sends* sends) {
  struct weir_request* request = &sends->requests[sends->started % SENDS_AHEAD];
  if (sends->started++ >= SENDS_AHEAD) weir_wait(request);
  return request;
}

static void send_stretch(const struct archiver* archiver, const struct stretch* stretch, const struct tar_args* args) {
  static struct sends sends;
  const uint32_t table_bytes = stretch->extent_count * sizeof(struct extent);
  struct weir_call call = {.handler = archiver->handler, .stream_length = table_bytes + stretch->length};
  weir_invoke_start(next_send(&sends), &call, args, sizeof *args);
  if (table_bytes != 0) weir_stream_write_start(next_send(&sends), &call, 0, stretch->extents, table_bytes);
  const char* headers = stretch->headers;
  for (uint32_t i = 0, at = 0; i <= stretch->extent_count; i++) {
    const struct extent next = i < stretch->extent_count ? stretch->extents[i] : (struct extent){0, stretch->length, 0};
    const uint32_t gap = next.position - at;
    if (gap != 0) weir_stream_write_start(next_send(&sends), &call, table_bytes + at, headers, gap);
    headers += gap;
    at = next.position + next.length;
  }
  // The answer shows that all was sent.
  weir_receive(WEIR_ANY_NODE, call.reply_queue, NULL, 0);
}

void archive_on_switch(struct archiver* archiver) {
  static struct stretch stretch;
  struct remainder file = {0};
  struct tar_args args = {.contents = archiver->contents,
                          .archive = archiver->archive,
                          .request_bytes = archiver->job.request_bytes,
                          .outstanding = archiver->job.outstanding};
  for (; !args.is_last; args.archive_offset += stretch.length) {
    args.is_last = plan_stretch(archiver, &stretch, &file);
    args.extents = stretch.extent_count;
    send_stretch(archiver, &stretch, &args);
  }
}
