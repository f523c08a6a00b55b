// TCP on a network interface, which fetches what it sends from the host's memory or from a controller.
#include <string.h>

#include "fs.h"
#include "roles.h"
#include "tcp.h"

static struct tcp* tcp;

static void tell_host(uint32_t hart, const struct message* message, const void* text) {
  channel_send(channel_to(layout.host, hart), message, text);
}

static void serve_send(struct task* task) {
  struct request* request = OWNER_OF(task, struct request, task);
  const struct message* call = &request->message;
  struct tcp_connection* connection = tcp_connection(tcp, call->connection);
  struct tcp_buffer* body = call->length > 0 ? tcp_buffer(connection, call->length) : NULL;
  struct message reply = {0};
  if (body && call->kind == MESSAGE_SEND_FILE) {
    if (!file_read(&call->file, call->position, call->length, tcp_buffer_data(body))) reply.length = REPLY_UNREADABLE;
  } else if (body) {
    move_bytes(place_of(tcp_buffer_data(body)), call->data, call->length);
  }
  if (reply.length == REPLY_UNREADABLE) {
    tcp_release_buffer(body);
  } else {
    tcp_write(connection, request->text, call->text_bytes);
    if (body) tcp_queue(connection, body);
  }
  if (tcp_push(connection, call->consumed)) reply.length |= REPLY_HAS_ROOM;
  request_finish(request, &reply);
}

void interface_receive(struct channel* channel, const struct message* message) {
  if (message->kind == MESSAGE_START) {
    memcpy(&layout, message + 1, sizeof layout);
    tcp = tcp_create(message->device, tell_host);
    wire_listen(message->device, &tcp, 0);
  } else if (message->kind == MESSAGE_CLOSE) {
    tcp_close(tcp_connection(tcp, message->connection));
  } else {
    request_start(channel, message, serve_send);
  }
}
