// A cache of hot keys on the way to a server, as in NetCache. Neither the clients nor the server know of it.
#include <weir/handler.h>

#include "protocol.h"

enum { LINE_BITS = 9, HIGHEST_SCORE = 16 };

static struct line {
  struct weir_mutex lock;
  uint32_t key;
  uint32_t score;   // reads of this key, less those of the line's other keys; at 0 the next one takes the line
  uint32_t writes;  // to any of the line's keys, that the server has not yet answered
  uint32_t epoch;   // counts those that it has answered
  bool is_valid;
  struct value value;
} lines[1 << LINE_BITS];

static struct line* lock_line_of(uint32_t key) {
  struct line* line = &lines[key * 0x9e3779b1U >> (32 - LINE_BITS)];
  weir_lock(&line->lock);
  return line;
}

static void count_read(struct line* line, uint32_t key) {
  if (line->score == 0 && line->key != key) {
    line->key = key;
    line->is_valid = false;
  }
  line->score = line->key == key ? weir_min(line->score + 1, (uint32_t)HIGHEST_SCORE) : line->score - 1;
}

WEIR_PACKET_HANDLER(cache_request, struct message* request, uint32_t length) {
  if (length < HEADER_BYTES) return;
  struct message* reply = weir_send_buffer();
  struct line* line = lock_line_of(request->key);
  if (request->operation == GET) count_read(line, request->key);
  if (request->operation == PUT) {
    line->writes++;
    if (line->key == request->key) line->is_valid = false;
  }
  const bool hits = request->operation == GET && line->key == request->key && line->is_valid;
  if (hits) reply->value = line->value;
  request->epoch = line->epoch;
  weir_unlock(&line->lock);

  if (hits) {
    __builtin_memcpy(reply, request, HEADER_BYTES);
    weir_send(weir_source(), REPLIES_QUEUE, reply, sizeof *reply);
  } else {
    weir_forward(request, length);
  }
}

// The server's replies fill the cache. Handlers overtake each other, so a value is known to be the newest only if no
// write is under way, and none has ended since the read passed on its way to the server.
WEIR_PACKET_HANDLER(cache_reply, const struct message* reply, uint32_t length) {
  if (length < HEADER_BYTES) return;
  struct line* line = lock_line_of(reply->key);
  if (reply->operation == PUT) {
    line->writes--;
    line->epoch++;
  } else if (length == sizeof *reply && line->key == reply->key && !line->is_valid) {
    line->is_valid = line->writes == 0 && line->epoch == reply->epoch;
    if (line->is_valid) line->value = reply->value;
  }
  weir_unlock(&line->lock);
  weir_forward(reply, length);
}
