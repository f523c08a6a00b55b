// Ports of the first public address that always lead to the same private endpoints: port forwarding.
#pragma once

#include "packet.h"

// `list` has entries of the form [tcp:|udp:]PORT[-LAST]:ADDRESS[:PORT], with commas between. The ports above
// `last_port` belong to the pool.
void servers_open(const char* list, uint32_t public_address, uint32_t last_port);

// Changes a server's private endpoint to its public one for SOURCE, and back for DESTINATION. False if it is no
// server's.
bool servers_translate(struct endpoint* endpoint, enum end end);
