// Clears up after a process, so that the next one finds no handler of it running and gets none of its answers.
#include "errands.h"

#include <linux/dma-mapping.h>
#include <linux/slab.h>

#include <weir/abi/boot.h>
#include <weir/abi/disk.h>
#include <weir/abi/memory_map.h>

enum { CHUNK_BYTES = 32 << 10, OWN_QUEUE = WEIR_LAST_KERNEL_QUEUE };

struct answer_queue {
  bool is_for_handlers;  // which may reply any number of times
  u32 owed;              // by a storage node
  struct weir_descriptor drain;
};

struct open_stream {
  struct list_head link;
  struct weir_header next;  // of the data that it needs next
  u32 end;
  bool is_private;  // The process has told nobody its name, and has sent all that comes before `next`.
};

static unsigned long key_of(u16 node, u16 queue) { return (unsigned long)node << 16 | queue; }

// ---- While the process lives

static struct answer_queue* expect_answers(struct weir_errands* errands, u16 node, u16 tag) {
  struct answer_queue* queue = xa_load(&errands->queues, key_of(node, tag));
  if (queue != NULL || (queue = kzalloc(sizeof *queue, GFP_KERNEL)) == NULL) return queue;
  if (xa_insert(&errands->queues, key_of(node, tag), queue, GFP_KERNEL) == 0) return queue;
  kfree(queue);
  return NULL;
}

// An invocation has only the low byte of the name.
static int note_stream(struct weir_adapter* adapter, struct weir_errands* errands, const struct weir_header* call) {
  if (call->destination >= WEIR_MAX_NODES) return -EINVAL;
  struct open_stream* stream = kmalloc(sizeof *stream, GFP_KERNEL);
  if (stream == NULL) return -ENOMEM;
  *stream = (struct open_stream){
      .next = {.destination = call->destination, .kind = WEIR_KIND_STREAM, .address = WEIR_STREAM_BASE},
      .end = call->address,
      .is_private = true};
  const u64 newest = weir_first_stream_name(adapter->node) + adapter->streams_opened[call->destination] - 1;
  weir_set_stream_name(&stream->next, newest - (u8)(newest - call->serial));
  list_add_tail(&stream->link, &errands->streams);
  return 0;
}

static void note_data(struct weir_errands* errands, const struct weir_header* data, u32 length) {
  struct open_stream* stream = NULL;
  list_for_each_entry(stream, &errands->streams, link) {
    if (stream->next.destination != data->destination ||
        weir_get_stream_name(&stream->next) != weir_get_stream_name(data))
      continue;
    if (data->address != stream->next.address) return (void)(stream->is_private = false);
    stream->next.address += length;
    if (stream->next.address < stream->end) return;
    list_del(&stream->link);
    return kfree(stream);
  }
}

static bool mentions(const u8* data, u32 length, u64 name) {
  enum { NAME_BYTES = 5 };
  for (u32 at = 0; at + NAME_BYTES <= length; at++) {
    if (memcmp(data + at, &name, NAME_BYTES) == 0) return true;
  }
  return false;
}

// With the name of one stream, another node may also fill those that follow it.
static void note_names(struct weir_errands* errands, const void* data, u32 length, bool names_all) {
  struct open_stream* stream = NULL;
  list_for_each_entry(stream, &errands->streams, link) {
    if (stream->next.address != WEIR_STREAM_BASE) continue;
    names_all = names_all || mentions(data, length, weir_get_stream_name(&stream->next));
    stream->is_private &= !names_all;
  }
}

int weir_note_posted(struct weir_adapter* adapter, struct weir_errands* errands, const struct weir_work* work,
                     const void* data) {
  const struct weir_header* header = &work->header;
  const struct weir_disk_request* question = data;
  struct answer_queue* queue = NULL;
  if (work->operation != WEIR_WORK_SEND) return 0;
  if (header->kind == WEIR_KIND_STREAM) return note_data(errands, header, work->length), 0;
  if (header->kind == WEIR_KIND_MESSAGE || header->handler != WEIR_LOOKUP_HANDLER)
    note_names(errands, data, min(work->length, adapter->mtu), false);
  if (header->kind == WEIR_KIND_INVOKE) {
    if ((queue = expect_answers(errands, header->destination, header->tag)) == NULL) return -ENOMEM;
    queue->is_for_handlers = true;
    return header->address != 0 ? note_stream(adapter, errands, header) : 0;
  }
  if (header->kind != WEIR_KIND_DISK_REQUEST || work->length < sizeof *question) return 0;
  if (question->to.kind == WEIR_KIND_STREAM) {
    question->read.deal_cpus == 0 ? note_data(errands, &question->to, question->read.length)
                                  : note_names(errands, NULL, 0, true);
  } else if (question->to.destination == adapter->node) {
    if ((queue = expect_answers(errands, header->destination, question->to.tag)) == NULL) return -ENOMEM;
    queue->owed++;
  }
  return 0;
}

static bool ends_message(const struct weir_work* receive) { return (u8)receive->outcome.status == WEIR_WORK_DONE; }

void weir_note_done(struct weir_errands* errands, const struct weir_work* work) {
  if (work->operation != WEIR_WORK_RECEIVE || !ends_message(work)) return;
  const unsigned long key = key_of(work->outcome.source, work->header.tag);
  struct answer_queue* queue = xa_load(&errands->queues, key);
  if (queue != NULL && queue->owed != 0 && --queue->owed == 0 && !queue->is_for_handlers)
    kfree(xa_erase(&errands->queues, key));
}

// ---- When it has ended

// What the adapter reads and writes meanwhile.
struct scraps {
  struct weir_load_request question;
  struct weir_runs answer;
  u8 zeros[CHUNK_BYTES];
  u8 unwanted[CHUNK_BYTES / 2];
};

struct clearing {
  struct weir_adapter* adapter;
  struct weir_errands* errands;
  struct weir_descriptor send;
  struct weir_descriptor receive;
};

#define SCRAP(clearing, member)                                                    \
  .buffer = (clearing)->adapter->scraps_address + offsetof(struct scraps, member), \
  .length = sizeof_field(struct scraps, member)

static void post_drain(struct clearing* clearing, unsigned long key, struct answer_queue* queue) {
  if (ends_message(queue->drain.work) && queue->owed != 0) queue->owed--;
  weir_post(
      clearing->adapter, &queue->drain,
      (struct weir_work){
          .header = {.source = key >> 16, .tag = (u16)key}, .operation = WEIR_WORK_RECEIVE, SCRAP(clearing, unwanted)});
}

// A handler may have to send before it can go on, so every wait takes answers. Returns whether any is still owed.
static bool drain(struct clearing* clearing) {
  unsigned long key = 0;
  struct answer_queue* queue = NULL;
  bool is_owed = false;
  xa_for_each(&clearing->errands->queues, key, queue) {
    if (weir_is_done(&queue->drain)) post_drain(clearing, key, queue);
    is_owed |= queue->owed != 0;
  }
  return is_owed;
}

static void perform(struct clearing* clearing, struct weir_descriptor* descriptor, struct weir_work work) {
  weir_post(clearing->adapter, descriptor, work);
  wait_event_idle(clearing->adapter->completions, (drain(clearing), weir_is_done(descriptor)));
}

// A handler cannot be stopped safely at any point, and need not expect its stream to end early.
static void fill_with_zeros(struct clearing* clearing, struct open_stream* stream) {
  while (stream->next.address < stream->end) {
    struct weir_work work = {.header = stream->next, .operation = WEIR_WORK_SEND, SCRAP(clearing, zeros)};
    work.length = min(work.length, stream->end - stream->next.address);
    stream->next.address += work.length;
    perform(clearing, &clearing->send, work);
  }
}

// The answer follows all that the handlers which have returned have sent.
static struct weir_runs count_runs(struct clearing* clearing, u16 node) {
  clearing->adapter->scraps->question.step = WEIR_COUNT_RUNS;
  clearing->adapter->scraps->answer = (struct weir_runs){};
  perform(clearing, &clearing->send,
          (struct weir_work){.header = {.destination = node,
                                        .kind = WEIR_KIND_INVOKE,
                                        .tag = OWN_QUEUE,
                                        .handler = WEIR_LOOKUP_HANDLER,
                                        .cpu = WEIR_ANY_CPU},
                             .operation = WEIR_WORK_SEND,
                             SCRAP(clearing, question)});
  perform(clearing, &clearing->receive,
          (struct weir_work){
              .header = {.source = node, .tag = OWN_QUEUE}, .operation = WEIR_WORK_RECEIVE, SCRAP(clearing, answer)});
  return clearing->adapter->scraps->answer;
}

static void fill_gap(struct clearing* clearing, u16 node, const struct weir_runs* runs) {
  struct open_stream* stream = NULL;
  list_for_each_entry(stream, &clearing->errands->streams, link) {
    if (stream->next.destination != node || (u32)weir_get_stream_name(&stream->next) != runs->stream) continue;
    stream->next.address = WEIR_STREAM_BASE + runs->gap_begin;
    stream->end = WEIR_STREAM_BASE + runs->gap_end;
    fill_with_zeros(clearing, stream);
  }
}

// Another node has a second to go on with a stream that it may have been told to fill.
static void await_handlers(struct clearing* clearing, u16 node) {
  struct weir_runs before = {};
  unsigned long changed = jiffies;
  for (long pause = 1;; pause = min(pause + pause / 2 + 1, (long)HZ)) {
    const struct weir_runs runs = count_runs(clearing, node);
    if (runs.count == 0) return;
    if (memcmp(&runs, &before, sizeof runs) != 0) changed = jiffies;
    before = runs;
    if (runs.gap_end != 0 && time_after(jiffies, changed + HZ)) fill_gap(clearing, node, &runs), pause = 1;
    const unsigned long end = jiffies + pause;
    wait_event_idle_timeout(clearing->adapter->completions, (drain(clearing), time_after_eq(jiffies, end)), pause);
  }
}

// The drain is cancelled only once it has found the queue empty.
static void stop_draining(struct clearing* clearing, unsigned long key, struct answer_queue* queue) {
  for (;; post_drain(clearing, key, queue)) {
    weir_withdraw_patiently(clearing->adapter, &queue->drain);
    if (queue->drain.work->outcome.status == WEIR_WORK_CANCELLED) break;
  }
  weir_descriptor_free(clearing->adapter, &queue->drain);
}

static void clear_up(struct clearing* clearing) {
  struct weir_errands* errands = clearing->errands;
  struct answer_queue* queue = NULL;
  struct open_stream* stream = NULL;
  unsigned long key = 0, last_node = ULONG_MAX;
  xa_for_each(&errands->queues, key, queue) {
    weir_descriptor_alloc_patiently(clearing->adapter, &queue->drain);
    post_drain(clearing, key, queue);
  }
  list_for_each_entry(stream, &errands->streams, link) {
    if (stream->is_private) fill_with_zeros(clearing, stream);
  }
  xa_for_each(&errands->queues, key, queue) {
    if (queue->is_for_handlers && key >> 16 != last_node) await_handlers(clearing, last_node = key >> 16);
  }
  wait_event_idle(clearing->adapter->completions, !drain(clearing));
  xa_for_each(&errands->queues, key, queue) {
    stop_draining(clearing, key, queue);
    kfree(queue);
  }
}

void weir_finish_errands(struct weir_adapter* adapter, struct weir_errands* errands) {
  struct clearing clearing = {.adapter = adapter, .errands = errands};
  weir_descriptor_alloc_patiently(adapter, &clearing.send);
  weir_descriptor_alloc_patiently(adapter, &clearing.receive);
  clear_up(&clearing);
  weir_descriptor_free(adapter, &clearing.send);
  weir_descriptor_free(adapter, &clearing.receive);
  xa_destroy(&errands->queues);
  struct open_stream *stream = NULL, *next = NULL;
  list_for_each_entry_safe(stream, next, &errands->streams, link) kfree(stream);
}

int weir_errands_start(struct weir_adapter* adapter) {
  adapter->scraps = dmam_alloc_coherent(adapter->device, sizeof(struct scraps), &adapter->scraps_address, GFP_KERNEL);
  return adapter->scraps != NULL ? 0 : -ENOMEM;
}
