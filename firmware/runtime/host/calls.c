// Invokes handlers, and fills their streams.
#include <string.h>

#include <weir/abi/active.h>

#include "../requests.h"
#include "queues.h"

static struct weir_header invocation_of(const struct weir_call* call) {
  if (call->stream_length > WEIR_MAX_STREAM_BYTES) weir_fail("a stream is longer than the limit of 1.75 GiB");
  return (struct weir_header){
      .destination = call->handler.node,
      .source = weir_self(),
      .kind = WEIR_KIND_INVOKE,
      .serial = (uint8_t)call->stream_name,
      .address = call->stream_length == 0 ? 0 : WEIR_STREAM_BASE + (uint32_t)call->stream_length,
      .tag = call->reply_queue,
      .handler = call->handler.id,
      .cpu = call->placement == WEIR_ON_ANY_CPU ? WEIR_ANY_CPU : call->cpu};
}

// Takes `count` consecutive names, and gives the call the first.
static void name_streams(struct weir_call* call, uint32_t count) {
  if (call->stream_length == 0) return;
#ifdef WEIR_ON_LINUX
  call->stream_name = weir_first_stream_name(weir_self()) + weir_count_streams(call->handler.node, count);
#else
  static uint64_t named[WEIR_MAX_NODES];
  uint64_t* before = &named[call->handler.node % WEIR_MAX_NODES];
  call->stream_name = weir_first_stream_name(weir_self()) + *before;
  *before += count;
#endif
}

static void need_one_cpu(const struct weir_call* call) {
  if (call->placement == WEIR_DEALT) weir_fail("a dealt call takes only weir_invoke() and weir_stream_read()");
}

void weir_invoke_start(struct weir_request* request, struct weir_call* call, const void* args, uint32_t length) {
  need_one_cpu(call);
  name_streams(call, 1);
  weir_post_send(request, invocation_of(call), args, length);
}

void weir_invoke(struct weir_call* call, const void* args, uint32_t length) {
  if (call->placement != WEIR_DEALT) {
    struct weir_request request;
    weir_invoke_start(&request, call, args, length);
    weir_wait(&request);
    return;
  }
  if (call->cpus == 0 || call->block == 0) weir_fail("a dealt call needs its `cpus` and `block`");
  name_streams(call, call->cpus);
  const uint64_t round = (uint64_t)call->block * call->cpus;
  uint64_t rest = call->stream_length % round;
  struct weir_request requests[call->cpus];
  for (struct weir_call hand = *call; hand.cpu < call->cpus; hand.cpu++) {
    const uint64_t last_block = weir_min(rest, (uint64_t)call->block);
    rest -= last_block;
    hand.stream_length = call->stream_length / round * call->block + last_block;
    hand.stream_name = call->stream_name + hand.cpu;
    weir_post_send(&requests[hand.cpu], invocation_of(&hand), args, length);
  }
  for (uint8_t cpu = call->cpu; cpu < call->cpus; cpu++) weir_wait(&requests[cpu]);
}

void weir_send_through_start(struct weir_request* request, struct weir_handler handler, weir_node to, uint16_t queue,
                             const void* data, uint32_t length) {
  struct weir_header header = packet_header(handler, to, queue);
  header.address |= weir_marks_for(queue);
  weir_post_send(request, header, data, length);
}

void weir_send_through(struct weir_handler handler, weir_node to, uint16_t queue, const void* data, uint32_t length) {
  struct weir_request request;
  weir_send_through_start(&request, handler, to, queue, data, length);
  weir_wait(&request);
}

bool weir_find_handler(struct weir_handler* handler, weir_node node, const char* name) {
  struct weir_call call = {.handler = {node, WEIR_LOOKUP_HANDLER, 0}, .reply_queue = WEIR_LOOKUP_QUEUE};
  struct weir_lookup_reply reply = {0};
  if (strlen(name) >= WEIR_HANDLER_NAME_BYTES) return false;
  weir_invoke(&call, name, strlen(name));
  weir_receive(node, call.reply_queue, &reply, sizeof reply);
  *handler = (struct weir_handler){node, (uint8_t)reply.handler, (uint8_t)reply.cpus};
  return reply.handler >= 0;
}

void weir_stream_read(const struct weir_call* call, uint32_t position, const struct weir_file* file, uint64_t offset,
                      uint32_t length) {
  const struct weir_header to = stream_header(call->handler.node, call->stream_name, position);
  struct weir_disk_request request = disk_read(to, file, offset, length);
  if (call->placement == WEIR_DEALT) {
    request.read.deal_cpus = call->cpus;
    request.read.deal_block = call->block;
  }
  weir_post_disk_request(file->node, &request);
}

void weir_stream_write_start(struct weir_request* request, const struct weir_call* call, uint32_t position,
                             const void* data, uint32_t length) {
  need_one_cpu(call);
  weir_post_send(request, stream_header(call->handler.node, call->stream_name, position), data, length);
}

void weir_stream_write(const struct weir_call* call, uint32_t position, const void* data, uint32_t length) {
  struct weir_request request;
  weir_stream_write_start(&request, call, position, data, length);
  weir_wait(&request);
}
