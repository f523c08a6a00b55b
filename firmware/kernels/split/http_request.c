// The request line and the headers.
#include <string.h>

#include "http.h"

// What is kept only until the head has been judged.
struct head {
  struct span host;  // from the target if that names one, and otherwise from the field; `begin` is null if neither does
  uint32_t host_fields;
  uint32_t range_fields;
  bool wants_tls;
  bool wants_close;
  bool wants_keep_alive;
  bool has_condition;
  struct http_framing framing;
};

static bool parse_target(struct span target, struct http_request* request, struct head* head) {
  for (const char* c = target.begin; c < target.end; c++)
    if (is_control(*c)) return false;
  target = take_until(&target, '#');
  request->path = take_until(&target, '?');
  request->query = target;
  if (span_bytes(request->path) > 0 && *request->path.begin == '/') return true;
  head->wants_tls = take_prefix(&request->path, LITERAL("https://"));
  if (!head->wants_tls && !take_prefix(&request->path, LITERAL("http://"))) return false;
  return http_parse_host(take_until(&request->path, '/'), &head->host) && span_bytes(head->host) > 0;
}

static enum http_status parse_request_line(struct span line, struct http_request* request, struct head* head) {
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
  return parse_target(target, request, head) ? HTTP_OK : HTTP_BAD_REQUEST;
}

static bool parse_field(struct span line, struct http_request* request, struct head* head) {
  struct span name, value;
  if (!split_field(line, &name, &value)) return false;
  if (span_is(name, "host")) {
    struct span host;
    if (++head->host_fields > 1 || !http_parse_host(value, &host)) return false;
    if (head->host.begin == NULL) head->host = host;
  } else if (span_is(name, "connection")) {
    do {
      const struct span option = trimmed(take_until(&value, ','));
      head->wants_close |= span_is(option, "close");
      head->wants_keep_alive |= span_is(option, "keep-alive");
    } while (take_character(&value, ','));
  } else if (span_is(name, "content-length")) {
    http_note_length(&head->framing, value);
  } else if (span_is(name, "transfer-encoding")) {
    http_note_codings(&head->framing, value);
  } else if (span_is(name, "range")) {
    request->range = ++head->range_fields == 1 && !request->is_head ? value : (struct span){0};
  } else {
    head->has_condition |= take_prefix(&name, LITERAL("if-"));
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

enum http_status http_parse(const char* input, uint32_t length, bool is_on_loopback, struct http_request* request) {
  *request = (struct http_request){.bytes = length};
  const bool is_full = length >= HTTP_REQUEST_BYTES;
  struct span rest = {input, input + length};
  struct span line;
  do {
    if (!take_line(&rest, &line)) return judge_unfinished(line, is_full);
  } while (span_bytes(line) == 0);
  struct head head = {0};
  const enum http_status status = parse_request_line(line, request, &head);
  if (status != HTTP_OK && status != HTTP_METHOD_NOT_ALLOWED) return status;

  const char* fields = rest.begin;
  for (;;) {
    if (!take_line(&rest, &line)) return is_full ? HTTP_HEADERS_TOO_LARGE : HTTP_INCOMPLETE;
    if (span_bytes(line) == 0) break;
    if (!parse_field(line, request, &head)) return HTTP_BAD_REQUEST;
  }
  if (head.host_fields == 0 && !request->is_old) return HTTP_BAD_REQUEST;
  if (head.has_condition) request->conditions = (struct span){fields, rest.begin};
  const enum http_status body = http_skip_body(&head.framing, request->is_old, &rest);
  if (body != HTTP_OK && body != HTTP_INCOMPLETE) return body;
  request->bytes = (uint32_t)(rest.begin - input);
  // The rest of a body is never read, so nothing after it can be.
  request->keeps_alive = body == HTTP_OK && !head.wants_close && (!request->is_old || head.wants_keep_alive);
  const bool is_for_another = is_on_loopback && head.host.begin != NULL && !http_is_loopback(head.host);
  return is_for_another || head.wants_tls ? HTTP_MISDIRECTED : status;
}

enum http_status http_select(struct span range, uint64_t size, uint64_t* first, uint64_t* end) {
  *first = 0;
  *end = size;
  if (!take_prefix(&range, LITERAL("bytes="))) return HTTP_OK;
  uint64_t from, to;
  const bool has_from = take_number(&range, &from);
  if (!take_character(&range, '-')) return HTTP_OK;
  const bool has_to = take_number(&range, &to);
  if (span_bytes(range) > 0 || (!has_from && !has_to) || (has_to && to < from)) return HTTP_OK;
  *first = has_from ? from : size - weir_min(to, size);
  if (has_from && has_to && to < size) *end = to + 1;
  return *first < size ? HTTP_PARTIAL_CONTENT : HTTP_RANGE_NOT_SATISFIABLE;
}
