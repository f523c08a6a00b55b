// The adapter, as the rest of the host library uses it.
#pragma once

#include <weir/host.h>

void post_send(struct weir_request* request, struct weir_header header, const void* data, uint32_t length);

// Sends a copy, so that the caller need not wait.
void post_disk_request(weir_node storage, const struct weir_disk_request* request);

// A queue for the answer to one request.
uint16_t fresh_queue(void);
