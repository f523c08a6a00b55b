// The request line and the headers.
#include <string.h>

#include "http.h"

#define LITERAL(text) text, sizeof(text) - 1

static bool is_digit(char c) { return c >= '0' && c <= '9'; }
static bool is_blank(char c) { return c == ' ' || c == '\t'; }
static bool is_control(char c) { return (unsigned char)c < ' ' || c == 0x7f; }
static char lowered(char c) { return c >= 'A' && c <= 'Z' ? (char)(c - 'A' + 'a') : c; }

static bool is_token(char c) {
  return (lowered(c) >= 'a' && lowered(c) <= 'z') || is_digit(c) || (c != '\0' && strchr("-!#$%&'*+.^_`|~", c));
}

bool span_is(struct span span, const char* lower) {
  for (; span.begin < span.end; span.begin++, lower++)
    if (*lower == '\0' || lowered(*span.begin) != *lower) return false;
  return *lower == '\0';
}

static bool starts_with(struct span span, const char* lower, uint32_t length) {
  return span_bytes(span) >= length && span_is((struct span){span.begin, span.begin + length}, lower);
}

static struct span trimmed(struct span span) {
  while (span.begin < span.end && is_blank(*span.begin)) span.begin++;
  while (span.begin < span.end && is_blank(span.end[-1])) span.end--;
  return span;
}

static struct span take_token(struct span* rest) {
  const char* begin = rest->begin;
  while (rest->begin < rest->end && is_token(*rest->begin)) rest->begin++;
  return (struct span){begin, rest->begin};
}

static bool take_character(struct span* rest, char expected) {
  if (rest->begin == rest->end || *rest->begin != expected) return false;
  rest->begin++;
  return true;
}

// Up to the separator or the end. The separator stays.
static struct span take_until(struct span* rest, char separator) {
  const char* found = memchr(rest->begin, separator, span_bytes(*rest));
  const struct span taken = {rest->begin, found ? found : rest->end};
  rest->begin = taken.end;
  return taken;
}

static bool take_line(struct span* rest, struct span* line) {
  *line = take_until(rest, '\n');
  if (line->begin < line->end && line->end[-1] == '\r') line->end--;
  return take_character(rest, '\n');
}

// Saturates. False if there is no digit.
static bool take_number(struct span* rest, uint64_t* number) {
  const char* begin = rest->begin;
  for (*number = 0; rest->begin < rest->end && is_digit(*rest->begin); rest->begin++)
    *number = *number >= UINT64_MAX / 10 ? UINT64_MAX : *number * 10 + (uint64_t)(*rest->begin - '0');
  return rest->begin > begin;
}

static bool parse_target(struct span target, struct http_request* request) {
  for (const char* c = target.begin; c < target.end; c++)
    if (is_control(*c)) return false;
  target = take_until(&target, '#');
  request->path = take_until(&target, '?');
  request->query = target;
  if (starts_with(request->path, LITERAL("http://")) || starts_with(request->path, LITERAL("https://"))) {
    take_until(&request->path, '/');
    request->path.begin += 2;
    take_until(&request->path, '/');
    return true;
  }
  return starts_with(request->path, LITERAL("/"));
}

static enum http_status parse_request_line(struct span line, struct http_request* request) {
  const struct span method = take_token(&line);
  if (span_bytes(method) == 0 || !take_character(&line, ' ')) return HTTP_BAD_REQUEST;
  request->is_head = span_bytes(method) == 4 && memcmp(method.begin, LITERAL("HEAD")) == 0;
  const struct span target = take_until(&line, ' ');
  if (span_bytes(target) == 0 || span_bytes(line) != sizeof " HTTP/1.1" - 1 ||
      memcmp(line.begin, LITERAL(" HTTP/")) != 0)
    return HTTP_BAD_REQUEST;
  const char* version = line.end - 3;
  if (!is_digit(version[0]) || version[1] != '.' || !is_digit(version[2])) return HTTP_BAD_REQUEST;
  if (version[0] != '1') return HTTP_VERSION_NOT_SUPPORTED;
  request->is_old = version[2] == '0';
  if (!request->is_head && !(span_bytes(method) == 3 && memcmp(method.begin, LITERAL("GET")) == 0))
    return HTTP_METHOD_NOT_ALLOWED;
  return parse_target(target, request) ? HTTP_OK : HTTP_BAD_REQUEST;
}

struct fields {
  uint32_t hosts;
  bool wants_close;
  bool wants_keep_alive;
  bool has_body;
  bool has_condition;
  struct span range;
};

static bool parse_field(struct span line, struct fields* fields) {
  const struct span name = take_token(&line);
  if (span_bytes(name) == 0 || !take_character(&line, ':')) return false;
  for (const char* c = line.begin; c < line.end; c++)
    if (is_control(*c) && *c != '\t') return false;
  struct span value = trimmed(line);
  if (span_is(name, "host")) {
    fields->hosts++;
  } else if (span_is(name, "connection")) {
    do {
      const struct span option = trimmed(take_until(&value, ','));
      fields->wants_close |= span_is(option, "close");
      fields->wants_keep_alive |= span_is(option, "keep-alive");
    } while (take_character(&value, ','));
  } else if (span_is(name, "content-length")) {
    uint64_t length;
    if (!take_number(&value, &length) || span_bytes(value) > 0) return false;
    fields->has_body |= length > 0;
  } else if (span_is(name, "transfer-encoding")) {
    fields->has_body = true;
  } else if (span_is(name, "range")) {
    fields->range = value;
  } else if (span_is(name, "if-range")) {
    fields->has_condition = true;
  }
  return true;
}

// What is plainly not HTTP, such as a TLS greeting, may never end its line.
static enum http_status judge_unfinished(struct span line, bool is_full) {
  const struct span method = take_token(&line);
  if (span_bytes(line) == 0) return is_full ? HTTP_BAD_REQUEST : HTTP_INCOMPLETE;
  if (span_bytes(method) == 0 || *line.begin != ' ') return HTTP_BAD_REQUEST;
  return is_full ? HTTP_URI_TOO_LONG : HTTP_INCOMPLETE;
}

enum http_status http_parse(const char* input, uint32_t length, struct http_request* request) {
  *request = (struct http_request){.bytes = length};
  const bool is_full = length >= HTTP_REQUEST_BYTES;
  struct span rest = {input, input + length};
  struct span line;
  do {
    if (!take_line(&rest, &line)) return judge_unfinished(line, is_full);
  } while (span_bytes(line) == 0);
  const enum http_status status = parse_request_line(line, request);
  if (status != HTTP_OK && status != HTTP_METHOD_NOT_ALLOWED) return status;

  struct fields fields = {0};
  for (;;) {
    if (!take_line(&rest, &line)) return is_full ? HTTP_HEADERS_TOO_LARGE : HTTP_INCOMPLETE;
    if (span_bytes(line) == 0) break;
    if (!parse_field(line, &fields)) return HTTP_BAD_REQUEST;
  }
  if (fields.hosts > 1 || (fields.hosts == 0 && !request->is_old)) return HTTP_BAD_REQUEST;
  request->bytes = (uint32_t)(rest.begin - input);
  // A body is never read, so nothing after it can be.
  request->keeps_alive = !fields.has_body && !fields.wants_close && (!request->is_old || fields.wants_keep_alive);
  // No validator is ever sent, so none can match.
  if (!fields.has_condition && !request->is_head) request->range = fields.range;
  return status;
}

enum http_status http_select(struct span range, uint64_t size, uint64_t* first, uint64_t* end) {
  *first = 0;
  *end = size;
  if (!starts_with(range, LITERAL("bytes="))) return HTTP_OK;
  range.begin += sizeof "bytes=" - 1;
  uint64_t from, to;
  const bool has_from = take_number(&range, &from);
  if (!take_character(&range, '-')) return HTTP_OK;
  const bool has_to = take_number(&range, &to);
  if (span_bytes(range) > 0 || (!has_from && !has_to) || (has_to && to < from)) return HTTP_OK;
  *first = has_from ? from : size - weir_min(to, size);
  if (has_from && has_to && to < size) *end = to + 1;
  return *first < size ? HTTP_PARTIAL_CONTENT : HTTP_RANGE_NOT_SATISFIABLE;
}
