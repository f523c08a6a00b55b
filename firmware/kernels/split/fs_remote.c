// Both ends of a call to the file system on a controller.
#include <string.h>

#include "channel.h"
#include "fs.h"
#include "roles.h"

struct file file_find(const char* path, uint32_t path_bytes) {
  const uint32_t disk = weir_volume_disk(weir_volume_hash(path, path_bytes), layout.disk_count);
  if (layout.mode == MODE_CONVENTIONAL) return fs_find(disk, path, path_bytes);
  struct message call = {.kind = MESSAGE_FIND, .device = (uint8_t)disk, .text_bytes = (uint16_t)path_bytes};
  return channel_call(channel_to(layout.disks[disk], 0), &call, path)->file;
}

bool file_read(const struct file* file, uint64_t position, uint32_t length, void* to) {
  if (layout.mode == MODE_CONVENTIONAL) return fs_read(file, position, length, place_of(to));
  struct message call = {
      .kind = MESSAGE_READ, .length = length, .data = place_of(to), .position = position, .file = *file};
  return !(channel_call(channel_to(layout.disks[file->disk], 0), &call, NULL)->length & REPLY_UNREADABLE);
}

static void serve_file_call(struct task* task) {
  struct request* request = OWNER_OF(task, struct request, task);
  const struct message* call = &request->message;
  struct message reply = {0};
  if (call->kind == MESSAGE_FIND) {
    reply.file = fs_find(call->device, request->text, call->text_bytes);
  } else if (!fs_read(&call->file, call->position, call->length, call->data)) {
    reply.length = REPLY_UNREADABLE;
  }
  request_finish(request, &reply);
}

void controller_receive(struct channel* channel, const struct message* message) {
  if (message->kind == MESSAGE_START) {
    memcpy(&layout, message + 1, sizeof layout);
    fs_create(message->device);
    channel_send(channel, &(struct message){.kind = MESSAGE_REPLY, .call = message->call}, NULL);
  } else {
    request_start(channel, message, serve_file_call);
  }
}
