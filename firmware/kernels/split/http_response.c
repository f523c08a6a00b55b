#include <string.h>
#include <time.h>

#include "http.h"

static const struct {
  const char* extension;
  const char* type;
} content_types[] = {
    {"html", "text/html"},      {"htm", "text/html"},       {"css", "text/css"},
    {"js", "text/javascript"},  {"mjs", "text/javascript"}, {"txt", "text/plain"},
    {"md", "text/markdown"},    {"csv", "text/csv"},        {"json", "application/json"},
    {"xml", "application/xml"}, {"pdf", "application/pdf"}, {"wasm", "application/wasm"},
    {"zip", "application/zip"}, {"gz", "application/gzip"}, {"png", "image/png"},
    {"jpg", "image/jpeg"},      {"jpeg", "image/jpeg"},     {"gif", "image/gif"},
    {"svg", "image/svg+xml"},   {"webp", "image/webp"},     {"ico", "image/vnd.microsoft.icon"},
    {"mp4", "video/mp4"},       {"webm", "video/webm"},     {"mpg", "video/mpeg"},
    {"mpeg", "video/mpeg"},     {"mp3", "audio/mpeg"},      {"woff2", "font/woff2"},
};

static const char* content_type(const struct http_path* path) {
  struct span extension = {path->text + path->bytes, path->text + path->bytes};
  while (extension.begin > path->text && extension.begin[-1] != '.') extension.begin--;
  if (extension.begin > path->text) {
    for (size_t i = 0; i < sizeof content_types / sizeof content_types[0]; i++)
      if ((*extension.begin | 0x20) == content_types[i].extension[0] && span_is(extension, content_types[i].extension))
        return content_types[i].type;
  }
  return "application/octet-stream";
}

static const char* status_text(enum http_status status) {
  switch (status) {
    case HTTP_OK:
      return "200 OK";
    case HTTP_PARTIAL_CONTENT:
      return "206 Partial Content";
    case HTTP_MOVED:
      return "301 Moved Permanently";
    case HTTP_NOT_MODIFIED:
      return "304 Not Modified";
    case HTTP_NOT_FOUND:
      return "404 Not Found";
    case HTTP_METHOD_NOT_ALLOWED:
      return "405 Method Not Allowed";
    case HTTP_PRECONDITION_FAILED:
      return "412 Precondition Failed";
    case HTTP_URI_TOO_LONG:
      return "414 URI Too Long";
    case HTTP_RANGE_NOT_SATISFIABLE:
      return "416 Range Not Satisfiable";
    case HTTP_MISDIRECTED:
      return "421 Misdirected Request";
    case HTTP_HEADERS_TOO_LARGE:
      return "431 Request Header Fields Too Large";
    case HTTP_SERVER_ERROR:
      return "500 Internal Server Error";
    case HTTP_NOT_IMPLEMENTED:
      return "501 Not Implemented";
    case HTTP_VERSION_NOT_SUPPORTED:
      return "505 HTTP Version Not Supported";
    default:
      return "400 Bad Request";
  }
}

static char* put(char* to, const char* text) {
  while (*text != '\0') *to++ = *text++;
  return to;
}

static char* put_span(char* to, struct span span) {
  return (char*)memcpy(to, span.begin, span_bytes(span)) + span_bytes(span);
}

static char* put_number(char* to, uint64_t number) {
  char digits[20];
  uint32_t count = 0;
  do {
    digits[count++] = (char)('0' + number % 10);
  } while ((number /= 10) > 0);
  while (count > 0) *to++ = digits[--count];
  return to;
}

static char* put_status(char* to, enum http_status status) { return put(put(to, "HTTP/1.1 "), status_text(status)); }

// Each field starts by ending the line before it.
static char* start_head(char* to, enum http_status status, const char* type, uint64_t length) {
  to = put_status(to, status);
  to = put(put(to, "\r\nContent-Type: "), type);
  return put_number(put(to, "\r\nContent-Length: "), length);
}

static char* finish_head(char* to, const struct http_request* request) {
  if (!request->keeps_alive) to = put(to, "\r\nConnection: close");
  if (request->keeps_alive && request->is_old) to = put(to, "\r\nConnection: keep-alive");
  return put(to, "\r\n\r\n");
}

char* http_entity_tag(char* to, const struct file* file) {
  to = put_number(put(to, "\""), file->modified);
  to = put_number(put(to, "-"), file->size);
  return put(put_number(put(to, "-"), file->version), "\"");
}

static char* put_validators(char* to, const struct file* file) {
  if (file->version != 0) to = http_entity_tag(put(to, "\r\nETag: "), file);
  if (file->modified == 0) return to;
  to = put(to, "\r\nLast-Modified: ");
  struct tm date;
  gmtime_r(&(time_t){file->modified}, &date);
  return to + strftime(to, sizeof "Sun, 06 Nov 1994 08:49:37 GMT", "%a, %d %b %Y %H:%M:%S GMT", &date);
}

char* http_file_head(char* to, const struct http_request* request, enum http_status status,
                     const struct http_path* path, uint64_t first, uint64_t end, const struct file* file) {
  if (status == HTTP_NOT_MODIFIED) return finish_head(put_validators(put_status(to, status), file), request);
  to = put(start_head(to, status, content_type(path), end - first), "\r\nAccept-Ranges: bytes");
  if (status == HTTP_PARTIAL_CONTENT) {
    to = put_number(put(to, "\r\nContent-Range: bytes "), first);
    to = put_number(put(to, "-"), end - 1);
    to = put_number(put(to, "/"), file->size);
  }
  return finish_head(put_validators(to, file), request);
}

// A browser would take a path that starts with two slashes, or with a slash and a backslash, for another host's.
static char* put_location(char* to, const struct http_request* request) {
  struct span path = request->path;
  while (span_bytes(path) > 0 && *path.begin == '/') path.begin++;
  to = put(to, span_bytes(path) > 0 && *path.begin == '\\' ? "\r\nLocation: /./" : "\r\nLocation: /");
  return put_span(put(put_span(to, path), "/"), request->query);
}

char* http_refusal(char* to, const struct http_request* request, enum http_status status, uint64_t size) {
  to = start_head(to, status, "text/plain", strlen(status_text(status)) + 1);
  if (status == HTTP_MOVED) to = put_location(to, request);
  if (status == HTTP_METHOD_NOT_ALLOWED) to = put(to, "\r\nAllow: GET, HEAD");
  if (status == HTTP_RANGE_NOT_SATISFIABLE) to = put_number(put(to, "\r\nContent-Range: bytes */"), size);
  to = finish_head(to, request);
  return request->is_head ? to : put(put(to, status_text(status)), "\n");
}
