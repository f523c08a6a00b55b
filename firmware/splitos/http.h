// HTTP/1.1 for static files (RFC 9110 and 9112), without any input or output.
#pragma once

#include "protocol.h"

// A request's line and headers together.
#define HTTP_REQUEST_BYTES 8192

enum http_status {
  HTTP_INCOMPLETE = 0,
  HTTP_OK = 200,
  HTTP_PARTIAL_CONTENT = 206,
  HTTP_MOVED = 301,
  HTTP_BAD_REQUEST = 400,
  HTTP_NOT_FOUND = 404,
  HTTP_METHOD_NOT_ALLOWED = 405,
  HTTP_URI_TOO_LONG = 414,
  HTTP_RANGE_NOT_SATISFIABLE = 416,
  HTTP_HEADERS_TOO_LARGE = 431,
  HTTP_SERVER_ERROR = 500,
  HTTP_VERSION_NOT_SUPPORTED = 505,
};

struct span {
  const char* begin;
  const char* end;
};

static inline uint32_t span_bytes(struct span span) { return (uint32_t)(span.end - span.begin); }

// `lower` is in lower case.
bool span_is(struct span span, const char* lower);

struct http_request {
  uint32_t bytes;  // of input that it takes up
  struct span path;
  struct span query;  // with its `?`
  struct span range;
  bool is_head;
  bool is_old;  // HTTP/1.0
  bool keeps_alive;
};

// Gives HTTP_OK, HTTP_INCOMPLETE or an error. The spans point into the input.
enum http_status http_parse(const char* input, uint32_t length, struct http_request* request);

// Undoes escapes and dot segments, and gives a path as the file system has it; for a folder, that of its index.html.
struct http_path {
  uint32_t bytes;
  bool is_index;
  char text[WEIR_LONGEST_PATH + 1];
};

enum http_status http_resolve(struct span target, struct http_path* path);

// Which bytes to send. Gives HTTP_OK for all of them, as it does for a range of a form that it does not serve.
enum http_status http_select(struct span range, uint64_t size, uint64_t* first, uint64_t* end);

// ---- Responses. Each returns the end of what it wrote.

// At most HEAD_BYTES.
char* http_file_head(char* to, const struct http_request* request, enum http_status status,
                     const struct http_path* path, uint64_t first, uint64_t end, uint64_t size);

// A whole response, of at most PIECE_BYTES. `size` is for HTTP_RANGE_NOT_SATISFIABLE.
char* http_refusal(char* to, const struct http_request* request, enum http_status status, uint64_t size);
