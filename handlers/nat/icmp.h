// ICMP through a NAT, after RFC 5508. `end` is the end of the packet that is to change.
#pragma once

#include "packet.h"

// True for a request that leaves, a reply that comes in, and any later fragment. These are translated as UDP is.
bool icmp_is_echo(const struct packet* packet, enum end end);

// Rewrites an error and the packet that it quotes. False if it is no error, or that packet has no binding.
bool icmp_translate_error(const struct packet* packet, enum end end);

// Turns an echo request into its reply. False if it is none.
bool icmp_make_reply(const struct packet* packet);
