// The adapter, as the rest of the host library uses it.
#pragma once

#include <weir/host.h>

// A program that has its host to itself defines these in adapter.c, and so do a rank and a Linux process.
void weir_ring_doorbell(struct weir_request* request);
// Returns, at the latest, when that request is done. With null, when any is.
void weir_await_completion(const struct weir_request* request);
// The same for any request, or when that time has come.
void weir_await_completion_until(uint64_t deadline_ns);
void weir_charge_disk_request(uint32_t length);

#ifdef WEIR_ON_LINUX
// The driver writes outcomes only when it is asked.
void weir_collect_outcomes(void);
// It also counts the streams that this node has opened on another. This gives that count, and then adds to it.
uint64_t weir_count_streams(weir_node reader, uint32_t more);
#endif

void weir_post_send(struct weir_request* request, struct weir_header header, const void* data, uint32_t length);

// Sends a copy, so that the caller need not wait.
void weir_post_disk_request(weir_node storage, const struct weir_disk_request* request);

// What a message for that queue has in its `address`. The adapter takes it from one that needs several packets.
uint32_t weir_marks_for(uint16_t queue);

// A queue for the answer to one disk request. The numbers come round, which does no harm: a storage node answers the
// requests that share a queue in their order.
uint16_t weir_fresh_queue(void);
