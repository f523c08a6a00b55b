// HTTP/1.1 for static files (RFC 9110 and 9112), without any input or output.
#pragma once

#include "protocol.h"
#include "span.h"

// A request's line and headers together.
#define HTTP_REQUEST_BYTES 8192

enum http_status {
  HTTP_INCOMPLETE = 0,
  HTTP_OK = 200,
  HTTP_PARTIAL_CONTENT = 206,
  HTTP_MOVED = 301,
  HTTP_NOT_MODIFIED = 304,
  HTTP_BAD_REQUEST = 400,
  HTTP_NOT_FOUND = 404,
  HTTP_METHOD_NOT_ALLOWED = 405,
  HTTP_PRECONDITION_FAILED = 412,
  HTTP_URI_TOO_LONG = 414,
  HTTP_RANGE_NOT_SATISFIABLE = 416,
  HTTP_MISDIRECTED = 421,
  HTTP_HEADERS_TOO_LARGE = 431,
  HTTP_SERVER_ERROR = 500,
  HTTP_NOT_IMPLEMENTED = 501,
  HTTP_VERSION_NOT_SUPPORTED = 505,
};

struct http_request {
  uint32_t bytes;  // of input that it takes up
  struct span path;
  struct span query;  // with its `?`
  struct span range;
  struct span conditions;  // the lines of all its fields if one is a condition, and otherwise nothing
  bool is_head;
  bool is_old;  // HTTP/1.0
  bool keeps_alive;
};

// Gives HTTP_OK, HTTP_INCOMPLETE or an error. The spans point into the input. On loopback, only a request for a host
// that means this machine is served: a page of another site could otherwise make its own name lead here, and read on.
enum http_status http_parse(const char* input, uint32_t length, bool is_on_loopback, struct http_request* request);

// Finds the host in `host[:port]`. False if the text is not of that form.
bool http_parse_host(struct span authority, struct span* host);
bool http_is_loopback(struct span host);

// What the fields Content-Length and Transfer-Encoding have said so far.
struct http_framing {
  uint64_t length;
  bool has_length;
  bool has_codings;
  bool has_unknown_coding;
  bool is_chunked;
  bool is_faulty;
};

void http_note_length(struct http_framing* framing, struct span value);
void http_note_codings(struct http_framing* framing, struct span value);

// Gives HTTP_OK if all of the body is at the start of `rest`, HTTP_INCOMPLETE if it is not, or an error.
enum http_status http_skip_body(const struct http_framing* framing, bool is_old, struct span* rest);

// Gives HTTP_OK, HTTP_NOT_MODIFIED or HTTP_PRECONDITION_FAILED. Empties the range if If-Range rules it out.
enum http_status http_evaluate(struct span fields, const struct file* file, struct span* range);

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

#define HTTP_TAG_BYTES 48
char* http_entity_tag(char* to, const struct file* file);

// At most HEAD_BYTES.
char* http_file_head(char* to, const struct http_request* request, enum http_status status,
                     const struct http_path* path, uint64_t first, uint64_t end, const struct file* file);

// A whole response, of at most PIECE_BYTES. `size` is for HTTP_RANGE_NOT_SATISFIABLE.
char* http_refusal(char* to, const struct http_request* request, enum http_status status, uint64_t size);
