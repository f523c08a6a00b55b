#include "server.h"

#include "http.h"

_Static_assert(HTTP_REQUEST_BYTES == TCP_WINDOW_BYTES, "a request that fills the window must be refused");

struct client {
  struct socket socket;
  struct content content;
  uint64_t position;  // of what is still to send
  uint64_t end;
  bool keeps_alive;
};

static enum socket_next after_sending(const struct client* client) {
  if (client->position < client->end) return SOCKET_AGAIN;
  if (!client->keeps_alive) return SOCKET_CLOSE;
  return client->socket.input_bytes > 0 ? SOCKET_AGAIN : SOCKET_NEEDS_INPUT;
}

static void refuse(struct client* client, const struct http_request* request, enum http_status status) {
  char* response = piece_take();
  const uint32_t bytes = (uint32_t)(http_refusal(response, request, status, client->content.file.size) - response);
  client->position = client->end;
  socket_consume(&client->socket, request->bytes);
  socket_send(&client->socket, NULL, 0, response, bytes);
  piece_give(response);
}

static enum http_status find(struct client* client, const struct http_request* request, struct http_path* path) {
  const enum http_status status = http_resolve(request->path, path);
  if (status != HTTP_OK) return status;
  client->content = content_find(path->text, path->bytes);
  const struct file* file = &client->content.file;
  if (file->type == WEIR_FILE_FOLDER && !path->is_index) return HTTP_MOVED;
  if (file->type != WEIR_FILE_REGULAR) return HTTP_NOT_FOUND;
  struct span range = request->range;
  if (span_bytes(request->conditions) > 0) {
    const enum http_status verdict = http_evaluate(request->conditions, file, &range);
    if (verdict != HTTP_OK) return verdict;
  }
  return http_select(range, file->size, &client->position, &client->end);
}

static void answer(struct client* client, const struct http_request* request) {
  struct http_path path;
  const enum http_status status = find(client, request, &path);
  if (status != HTTP_OK && status != HTTP_PARTIAL_CONTENT && status != HTTP_NOT_MODIFIED) {
    refuse(client, request, status);
    return;
  }
  _Alignas(8) char head[HEAD_BYTES];
  const char* head_end =
      http_file_head(head, request, status, &path, client->position, client->end, &client->content.file);
  if (request->is_head) client->position = client->end;
  socket_consume(&client->socket, request->bytes);
  if (content_send(&client->socket, head, (uint32_t)(head_end - head), &client->content, &client->position,
                   client->end))
    return;
  // The request's text has been consumed.
  refuse(client, &(struct http_request){.is_old = request->is_old, .keeps_alive = request->keeps_alive},
         HTTP_SERVER_ERROR);
}

static enum socket_next serve(struct socket* socket) {
  struct client* client = OWNER_OF(socket, struct client, socket);
  if (client->position < client->end) {
    // Once the head has gone, only a short body can tell of an error.
    const bool is_sent = content_send(socket, NULL, 0, &client->content, &client->position, client->end);
    return is_sent ? after_sending(client) : SOCKET_CLOSE;
  }
  if (socket->input_bytes == 0) return SOCKET_NEEDS_INPUT;
  struct http_request request;
  const enum http_status status = http_parse(socket->input, socket->input_bytes, socket->is_on_loopback, &request);
  if (status == HTTP_INCOMPLETE) return SOCKET_NEEDS_INPUT;
  client->keeps_alive = request.keeps_alive;
  if (status == HTTP_OK) {
    answer(client, &request);
  } else {
    refuse(client, &request, status);
  }
  return after_sending(client);
}

void server_start(uint64_t cache_bytes) {
  content_create(cache_bytes);
  sockets_listen(serve, sizeof(struct client));
}
