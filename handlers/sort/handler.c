// Sort's distribution on the switch: it reads the shares of the storage nodes beside it, and sends each record
// straight from the data buffers to the host that is to sort it.
#include <stdlib.h>

#include <weir/handler.h>

#include "protocol.h"

// Walks the shares' requests in the order in which they lie in the stream.
struct cursor {
  uint32_t share;
  uint32_t offset;    // in every share
  uint32_t position;  // in the stream
};

// Moves past one request, and returns its length: 0 if that share has ended.
static uint32_t advance(struct cursor* cursor, const struct sort_args* args, const struct weir_file* shares) {
  const uint32_t size = (uint32_t)shares[cursor->share].size;
  const uint32_t length = cursor->offset < size ? weir_min(size - cursor->offset, args->request_bytes) : 0;
  cursor->position += length;
  if (++cursor->share == args->shares)
    *cursor = (struct cursor){0, cursor->offset + args->request_bytes, cursor->position};
  return length;
}

static void ask(struct cursor* cursor, const struct sort_args* args, const struct weir_file* shares) {
  const struct cursor request = *cursor;
  const uint32_t length = advance(cursor, args, shares);
  if (length != 0) weir_stream_read(request.position, &shares[request.share], request.offset, length);
}

// A record that straddles two buffers goes in two parts, so that no buffer waits for the next.
static void deal(const struct sort_args* args, const uint32_t* splitters, uint32_t begin, uint32_t end) {
  const uint32_t first_host = args->first_host;
  const uint32_t hosts = args->hosts;
  const char* at = weir_stream() + begin;
  const char* buffer_end = weir_stream() + weir_buffer_end(begin);
  while (at != weir_stream() + end) {
    const char* record_end = at + RECORD_BYTES;
    const weir_node host = (weir_node)(first_host + host_of(at, splitters, hosts));
    for (; buffer_end <= record_end; at = buffer_end, buffer_end += weir_mtu()) {
      weir_send_part(host, RECORD_QUEUE, at, buffer_end - at);
      weir_release(buffer_end);
    }
    weir_send_part(host, RECORD_QUEUE, at, record_end - at);
    at = record_end;
  }
}

WEIR_HANDLER(sort, const struct sort_args* args) {
  const uint32_t splitter_bytes = args->hosts * sizeof(uint32_t);
  const uint32_t share_bytes = args->shares * sizeof(struct weir_file);
  uint32_t* splitters = malloc(splitter_bytes);
  struct weir_file* shares = malloc(share_bytes);
  if (splitters == NULL || shares == NULL) weir_fail("sort: the switch is out of memory");
  weir_stream_take(shares, 0, share_bytes);
  weir_stream_take(splitters, share_bytes, splitter_bytes);

  struct cursor asked = {.position = share_bytes + splitter_bytes};
  struct cursor dealt = asked;
  for (uint32_t i = 0; i < args->shares * args->outstanding; i++) ask(&asked, args, shares);
  while (dealt.position != weir_stream_length()) {
    const uint32_t begin = dealt.position;
    deal(args, splitters, begin, begin + advance(&dealt, args, shares));
    ask(&asked, args, shares);
  }
  for (uint32_t host = 0; host < args->hosts; host++) weir_send(args->first_host + host, RECORD_QUEUE, NULL, 0);
  weir_release_all();
  free(shares);
  free(splitters);
}
