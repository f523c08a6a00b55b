// Makes the NAT a station on two Ethernets, with addresses of its own. It speaks ARP and answers pings.
#pragma once

#include "bindings.h"
#include "packet.h"

enum side { INSIDE, OUTSIDE };

// Its own address on the inside, and the router that gets all that leaves. Both are in the network's byte order.
void router_open(uint32_t gateway, uint32_t next_hop, const struct pool* pool);

// True if the frame has a packet for the other side. It deals with any other.
bool router_receive(struct packet* packet, uint8_t* frame, uint32_t length, enum side from);

// If it must first ask for the Ethernet address, it keeps the newest frames for that neighbour meanwhile.
void router_forward(const struct packet* packet, uint8_t* frame, uint32_t length, enum side from);
