// The table that binds each private endpoint to a public one, whoever it talks to (RFC 4787).
#pragma once

#include "packet.h"

struct pool {
  uint32_t first_address;  // in the host's byte order
  uint32_t addresses;
  uint32_t ports;  // of each address, from 65535 down
  uint32_t tcp_seconds;
  uint32_t udp_seconds;
};

void bindings_open(struct pool wanted);
uint32_t bindings_first_address(void);

// Makes or refreshes a binding, and changes the endpoint to its public side. False if all ports are taken.
bool bindings_to_public(struct endpoint* endpoint);
// The other way. False unless there is a binding that has not expired.
bool bindings_to_private(struct endpoint* endpoint);
// As one of those for a packet of which that end is to change, but it makes and refreshes nothing.
bool bindings_peek(struct endpoint* endpoint, enum end end);
