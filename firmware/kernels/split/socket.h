// Connections as the server on the host sees them, wherever TCP runs. One waits for its client without a thread.
#pragma once

#include "tcp.h"

struct socket {
  struct task task;
  char* input;  // null while there is none
  uint32_t input_bytes;
  uint16_t consumed;  // that TCP has not been told
  uint16_t connection;
  uint8_t interface;
  bool is_on_loopback;  // its own address is
  bool is_scheduled;
  bool is_writable;
  bool has_ended;  // no more input will come
  bool is_broken;
};

enum socket_next {
  SOCKET_AGAIN,  // as soon as it is writable
  SOCKET_NEEDS_INPUT,
  SOCKET_CLOSE,
};

// Runs on a thread, when the socket is writable and may have something to do. It sends at most once.
typedef enum socket_next socket_step(struct socket* socket);

// Sets TCP going, on a thread. Each socket is the start of `bytes` that are otherwise zero.
void sockets_listen(socket_step* step, size_t bytes);

void socket_consume(struct socket* socket, uint32_t bytes);

// Up to HEAD_BYTES of text, and then up to PIECE_BYTES of data. Both are free again on return.
void socket_send(struct socket* socket, const char* text, uint32_t text_bytes, const void* data, uint32_t length);

// The same, with data that goes from its disk to the interface. Only in direct mode. If the disk cannot read it,
// nothing is sent and the result is false.
bool socket_send_file(struct socket* socket, const char* text, uint32_t text_bytes, const struct file* file,
                      uint64_t position, uint32_t length);
