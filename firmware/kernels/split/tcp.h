// A TCP server on port 80 of one interface, for one hart: that of the interface, or one of the host's.
//
// The wire neither loses nor reorders frames, so there are no timers, and data is freed once it has left.
#pragma once

#include "protocol.h"
#include "runtime.h"

#define TCP_CONNECTIONS 512
#define TCP_WINDOW_BYTES 8192

struct tcp;
struct tcp_connection;

// Gets the messages from MESSAGE_OPENED on. It must not call back. `hart` is the host's that serves the connection.
typedef void tcp_listener(uint32_t hart, const struct message* message, const void* text);

struct tcp* tcp_create(uint32_t interface, tcp_listener* listener);

// Takes an Ethernet frame, whose address is 2 more than a multiple of 8.
void tcp_input(struct tcp* tcp, const void* frame, uint32_t length);

// By the number in its messages. It is valid from MESSAGE_OPENED until tcp_close().
struct tcp_connection* tcp_connection(struct tcp* tcp, uint32_t number);

// ---- Sending: fill buffers, queue them, and push.

// Room for up to PIECE_BYTES. Null if the connection is broken, which it is made if memory is short.
struct tcp_buffer* tcp_buffer(struct tcp_connection* connection, uint32_t length);
void* tcp_buffer_data(struct tcp_buffer* buffer);
void tcp_queue(struct tcp_connection* connection, struct tcp_buffer* buffer);
void tcp_release_buffer(struct tcp_buffer* buffer);  // in place of queueing it

// Blocks the thread while the interface has enough to be going on with. A host that copied further ahead would push its
// buffers out of its cache before they are fetched, and so double its traffic on the memory bus.
void tcp_wait_for_wire(struct tcp_connection* connection);

// Copies into a buffer, summing on the way, and queues that.
void tcp_write(struct tcp_connection* connection, const void* data, uint32_t length);

// Opens the window by `consumed`, and sends what the peer has room for. If the result is false, write no more until
// MESSAGE_WRITABLE.
bool tcp_push(struct tcp_connection* connection, uint32_t consumed);

// What is queued is still sent, and what arrives is dropped.
void tcp_close(struct tcp_connection* connection);

// ---- The wire

uint32_t first_hart_of(uint32_t interface);

// Which of the host's harts serves a client's port on an interface.
uint32_t hart_for(uint32_t interface, uint32_t port);
bool hart_serves(uint32_t hart, uint32_t interface);

// Starts taking frames from an interface. `stacks` has a TCP for each hart of this node that serves it.
void wire_listen(uint32_t interface, struct tcp* const* stacks, uint32_t hart);
