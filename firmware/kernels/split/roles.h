// What a node does with the messages that reach it.
#pragma once

#include "channel.h"

void host_receive(struct channel* channel, const struct message* message);
void interface_receive(struct channel* channel, const struct message* message);
void controller_receive(struct channel* channel, const struct message* message);
