// From a request's target to a path under the root.
#include <string.h>

#include "http.h"

#define INDEX "index.html"

// Negative for a bad escape.
static int take_decoded(struct span* rest) {
  const unsigned char c = (unsigned char)*rest->begin++;
  if (c != '%') return c;
  if (span_bytes(*rest) < 2) return -1;
  const int high = hex_value(*rest->begin++);
  const int low = hex_value(*rest->begin++);
  return high < 0 || low < 0 ? -1 : high * 16 + low;
}

// Drops the last segment if it is `.`, and its parent too if it is `..`. False if that would leave the root.
static bool drop_dots(struct http_path* path, uint32_t* segment) {
  const struct span name = {path->text + *segment, path->text + path->bytes};
  if (span_is(name, "..")) {
    if (*segment == 0) return false;
    for (--*segment; *segment > 0 && path->text[*segment - 1] != '/';) --*segment;
  } else if (!span_is(name, ".")) {
    return true;
  }
  path->bytes = *segment;
  return true;
}

// Escapes are undone first, so that an escaped dot or slash is seen for what it is.
enum http_status http_resolve(struct span target, struct http_path* path) {
  path->bytes = 0;
  uint32_t segment = 0;
  while (span_bytes(target) > 0) {
    const int c = take_decoded(&target);
    if (c <= 0) return HTTP_BAD_REQUEST;
    if (c == '/') {
      if (!drop_dots(path, &segment)) return HTTP_BAD_REQUEST;
      if (path->bytes == segment) continue;
      segment = path->bytes + 1;
    }
    if (path->bytes == WEIR_LONGEST_PATH) return HTTP_URI_TOO_LONG;
    path->text[path->bytes++] = (char)c;
  }
  if (!drop_dots(path, &segment)) return HTTP_BAD_REQUEST;
  path->is_index = path->bytes == segment;
  if (path->is_index) {
    if (path->bytes + strlen(INDEX) > WEIR_LONGEST_PATH) return HTTP_URI_TOO_LONG;
    memcpy(path->text + path->bytes, INDEX, sizeof INDEX);
    path->bytes += (uint32_t)strlen(INDEX);
  }
  return HTTP_OK;
}
