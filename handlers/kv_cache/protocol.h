// What clients and the server send each other. The switch reads it on the way.
#pragma once

#include <stddef.h>
#include <stdint.h>

enum { REQUESTS_QUEUE = 1, REPLIES_QUEUE = 2, AUDIT_QUEUE = 3 };
enum { KEY_BITS = 12, KEYS = 1 << KEY_BITS };
enum operation { GET, PUT, GOODBYE };

struct value {
  uint32_t words[32];
};

// A request and its reply have the same header. Only a PUT and the reply to a GET have the value.
struct message {
  uint32_t operation;
  uint32_t key;
  uint32_t number;  // the client's own
  uint32_t epoch;   // the switch's own
  struct value value;
};

enum { HEADER_BYTES = offsetof(struct message, value) };
