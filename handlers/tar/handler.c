// Tar on the switch: it asks the disks for the files, and passes them on to the archive between the host's headers.
#include <stdlib.h>

#include <weir/handler.h>

#include "protocol.h"

// Walks the extents, one disk request at a time.
struct cursor {
  const struct extent* extent;
  uint32_t done;
};

static struct extent next_request(struct cursor* cursor, uint32_t request_bytes) {
  const struct extent* extent = cursor->extent;
  const struct extent request = {extent->offset + cursor->done, extent->position + cursor->done,
                                 weir_min(request_bytes, extent->length - cursor->done)};
  cursor->done += request.length;
  if (cursor->done == extent->length) *cursor = (struct cursor){extent + 1, 0};
  return request;
}

static void forward(const struct tar_args* args, uint32_t table_bytes, uint32_t begin, uint32_t end) {
  for (uint32_t at = table_bytes + begin, next = 0; at < table_bytes + end; at = next) {
    next = weir_min(weir_buffer_end(at), table_bytes + end);
    weir_write(&args->archive, args->archive_offset + (at - table_bytes), weir_stream() + at, next - at);
    weir_release(weir_stream() + next);
  }
}

WEIR_HANDLER(tar, const struct tar_args* args) {
  const uint32_t table_bytes = args->extents * sizeof(struct extent);
  const uint32_t length = weir_stream_length() - table_bytes;
  struct extent* table = malloc(table_bytes + 1);
  if (table == NULL) weir_fail("tar: the switch is out of memory");
  weir_stream_take(table, 0, table_bytes);

  const struct extent* const end = table + args->extents;
  struct cursor asked = {table, 0};
  struct cursor arrived = asked;
  uint32_t forwarded = 0;
  for (uint32_t outstanding = 0; arrived.extent != end; outstanding--) {
    for (; outstanding < args->outstanding && asked.extent != end; outstanding++) {
      const struct extent request = next_request(&asked, args->request_bytes);
      weir_stream_read(table_bytes + request.position, &args->contents, request.offset, request.length);
    }
    const struct extent oldest = next_request(&arrived, args->request_bytes);
    forward(args, table_bytes, forwarded, oldest.position + oldest.length);
    forwarded = oldest.position + oldest.length;
  }
  forward(args, table_bytes, forwarded, length);
  free(table);

  if (!args->is_last) return weir_reply(NULL, 0);
  static const _Alignas(8) char kTrailer[TAR_TRAILER];
  weir_write(&args->archive, args->archive_offset + length, kTrailer, sizeof kTrailer);
  weir_reply_when_written(&args->archive);
}
