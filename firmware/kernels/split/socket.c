#include "socket.h"

#include <string.h>

#include "memory.h"
#include "roles.h"

#define LOOPBACK_NETWORK 127

static socket_step* server_step;
static size_t socket_bytes;
static struct pool socket_pool, input_pool;

// By interface and hart.
static struct tcp* stacks[MAX_DEVICES][WEIR_CLUSTER_MAX_HARTS];
static struct socket** sockets[MAX_DEVICES][WEIR_CLUSTER_MAX_HARTS];

static struct tcp_connection* local_connection(const struct socket* socket) {
  return tcp_connection(stacks[socket->interface][this_hart()], socket->connection);
}

static struct channel* channel_of(const struct socket* socket) {
  return channel_to(layout.interfaces[socket->interface], 0);
}

static void close_socket(struct socket* socket) {
  sockets[socket->interface][this_hart()][socket->connection] = NULL;
  if (layout.mode == MODE_CONVENTIONAL) {
    tcp_close(local_connection(socket));
  } else {
    channel_send(channel_of(socket), &(struct message){.kind = MESSAGE_CLOSE, .connection = socket->connection}, NULL);
  }
  if (socket->input) pool_give(&input_pool, socket->input);
  pool_give(&socket_pool, socket);
}

static void schedule(struct socket* socket) {
  if (socket->is_scheduled || !(socket->is_writable || socket->is_broken)) return;
  socket->is_scheduled = true;
  task_start(&socket->task);
}

// One step at a time, so that a long response takes turns with the others.
static void run_step(struct task* task) {
  struct socket* socket = OWNER_OF(task, struct socket, task);
  const enum socket_next next = socket->is_broken ? SOCKET_CLOSE : server_step(socket);
  if (next == SOCKET_CLOSE || (next == SOCKET_NEEDS_INPUT && socket->has_ended)) {
    close_socket(socket);
    return;
  }
  socket->is_scheduled = false;
  if (next == SOCKET_AGAIN || socket->is_broken) schedule(socket);
}

// TCP's window keeps the input within its buffer.
static void append_input(struct socket* socket, const void* text, uint32_t length) {
  if (!socket->input) socket->input = pool_take_or(&input_pool, allocate_if_plenty, TCP_WINDOW_BYTES);
  if (!socket->input) socket->is_broken = true;
  if (socket->is_broken) return;
  memcpy(socket->input + socket->input_bytes, text, length);
  socket->input_bytes += length;
}

static void take_news(uint32_t hart, const struct message* message, const void* text) {
  struct socket** slot = &sockets[message->device][hart][message->connection];
  if (message->kind == MESSAGE_OPENED) {
    *slot = memset(pool_take(&socket_pool, socket_bytes), 0, socket_bytes);
    **slot = (struct socket){.task.run = run_step,
                             .connection = message->connection,
                             .interface = message->device,
                             .is_on_loopback = *(const uint8_t*)text == LOOPBACK_NETWORK,
                             .is_writable = true};
    return;
  }
  struct socket* socket = *slot;
  if (!socket) return;  // it crossed the close
  if (message->kind == MESSAGE_RECEIVED) append_input(socket, text, message->text_bytes);
  socket->is_writable |= message->kind == MESSAGE_WRITABLE;
  socket->has_ended |= message->kind == MESSAGE_ENDED;
  socket->is_broken |= message->kind == MESSAGE_BROKEN;
  schedule(socket);
}

void host_receive(struct channel* channel, const struct message* message) {
  (void)channel;
  take_news(this_hart(), message, message + 1);
}

void sockets_listen(socket_step* step, size_t bytes) {
  server_step = step;
  socket_bytes = bytes;
  for (uint32_t interface = 0; interface < layout.interface_count; interface++) {
    for (uint32_t hart = 0; hart < layout.harts; hart++) {
      if (!hart_serves(hart, interface)) continue;
      sockets[interface][hart] = allocate(TCP_CONNECTIONS * sizeof(struct socket*));
      if (layout.mode == MODE_CONVENTIONAL) stacks[interface][hart] = tcp_create(interface, take_news);
    }
    if (layout.mode == MODE_CONVENTIONAL) {
      wire_listen(interface, stacks[interface], first_hart_of(interface));
    } else {
      const struct message start = {.kind = MESSAGE_START, .device = (uint8_t)interface, .text_bytes = sizeof layout};
      channel_send(channel_to(layout.interfaces[interface], 0), &start, &layout);
    }
  }
}

void socket_consume(struct socket* socket, uint32_t bytes) {
  socket->consumed = (uint16_t)(socket->consumed + bytes);
  socket->input_bytes -= bytes;
  if (socket->input_bytes > 0) {
    memmove(socket->input, socket->input + bytes, socket->input_bytes);
  } else if (socket->input) {
    pool_give(&input_pool, socket->input);
    socket->input = NULL;
  }
}

static bool call_interface(struct socket* socket, struct message* call, const char* text, uint32_t text_bytes) {
  call->connection = socket->connection;
  call->text_bytes = (uint16_t)text_bytes;
  call->consumed = socket->consumed;
  socket->consumed = 0;
  const uint32_t reply = channel_call(channel_of(socket), call, text)->length;
  socket->is_writable = reply & REPLY_HAS_ROOM;
  return !(reply & REPLY_UNREADABLE);
}

void socket_send(struct socket* socket, const char* text, uint32_t text_bytes, const void* data, uint32_t length) {
  if (layout.mode == MODE_CONVENTIONAL) {
    struct tcp_connection* connection = local_connection(socket);
    tcp_wait_for_wire(connection);
    tcp_write(connection, text, text_bytes);
    tcp_write(connection, data, length);
    socket->is_writable = tcp_push(connection, socket->consumed);
    socket->consumed = 0;
  } else {
    struct message call = {.kind = MESSAGE_SEND, .length = length, .data = place_of(data)};
    call_interface(socket, &call, text, text_bytes);
  }
}

bool socket_send_file(struct socket* socket, const char* text, uint32_t text_bytes, const struct file* file,
                      uint64_t position, uint32_t length) {
  struct message call = {.kind = MESSAGE_SEND_FILE, .length = length, .position = position, .file = *file};
  return call_interface(socket, &call, text, text_bytes);
}
