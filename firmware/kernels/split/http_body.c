// Where a request's body ends (RFC 9112, sections 6 and 7). No resource here has a use for one, so none is waited for.
#include "http.h"

void http_note_length(struct http_framing* framing, struct span value) {
  do {
    struct span member = trimmed(take_until(&value, ','));
    uint64_t length;
    const bool is_number = take_number(&member, &length) && span_bytes(member) == 0 && length != UINT64_MAX;
    framing->is_faulty |= !is_number || (framing->has_length && length != framing->length);
    framing->has_length = true;
    framing->length = length;
  } while (take_character(&value, ','));
}

void http_note_codings(struct http_framing* framing, struct span value) {
  framing->has_codings = true;
  do {
    struct span coding = trimmed(take_until(&value, ','));
    if (span_bytes(coding) == 0) continue;
    framing->is_faulty |= framing->is_chunked;  // nothing may follow that
    framing->is_chunked = span_is(coding, "chunked");
    framing->has_unknown_coding |= !framing->is_chunked;
  } while (take_character(&value, ','));
}

// Unlike the head, a chunked body must end its lines with CR LF.
static enum http_status take_strict_line(struct span* rest, struct span* line) {
  if (!take_line(rest, line)) return HTTP_INCOMPLETE;
  return *line->end == '\r' ? HTTP_OK : HTTP_BAD_REQUEST;
}

static enum http_status take_chunk_size(struct span* rest, uint64_t* size) {
  struct span line;
  const enum http_status status = take_strict_line(rest, &line);
  if (status != HTTP_OK) return status;
  const char* digits = line.begin;
  for (*size = 0; line.begin < line.end && hex_value(*line.begin) >= 0; line.begin++) {
    if (*size >> 60 != 0) return HTTP_BAD_REQUEST;
    *size = *size * 16 + (uint64_t)hex_value(*line.begin);
  }
  struct span extensions = trimmed(line);
  const bool ends_well = span_bytes(line) == 0 || (take_character(&extensions, ';') && is_field_text(extensions));
  return line.begin > digits && ends_well ? HTTP_OK : HTTP_BAD_REQUEST;
}

static enum http_status skip_trailers(struct span* rest) {
  for (struct span line, name, value;;) {
    const enum http_status status = take_strict_line(rest, &line);
    if (status != HTTP_OK || span_bytes(line) == 0) return status;
    if (!split_field(line, &name, &value)) return HTTP_BAD_REQUEST;
  }
}

static enum http_status skip_bytes(struct span* rest, uint64_t count) {
  if (count > span_bytes(*rest)) return HTTP_INCOMPLETE;
  rest->begin += count;
  return HTTP_OK;
}

static enum http_status skip_chunks(struct span* rest) {
  for (;;) {
    uint64_t size = 0;
    const enum http_status status = take_chunk_size(rest, &size);
    if (status != HTTP_OK) return status;
    if (size == 0) return skip_trailers(rest);
    if (skip_bytes(rest, size) != HTTP_OK || span_bytes(*rest) < 2) return HTTP_INCOMPLETE;
    if (!take_prefix(rest, LITERAL("\r\n"))) return HTTP_BAD_REQUEST;
  }
}

enum http_status http_skip_body(const struct http_framing* framing, bool is_old, struct span* rest) {
  if (framing->is_faulty) return HTTP_BAD_REQUEST;
  if (!framing->has_codings) return skip_bytes(rest, framing->length);
  if (is_old || framing->has_length || !framing->is_chunked) return HTTP_BAD_REQUEST;
  return framing->has_unknown_coding ? HTTP_NOT_IMPLEMENTED : skip_chunks(rest);
}
