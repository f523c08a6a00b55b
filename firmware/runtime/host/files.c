#include <string.h>

#include "../requests.h"
#include "../services.h"
#include "queues.h"

static void ask(struct weir_request* request, weir_node storage, struct weir_disk_request* question, void* answer,
                uint32_t length) {
  question->to = message_header(weir_self(), weir_fresh_queue());
  weir_post_disk_request(storage, question);
  weir_receive_start(request, storage, question->to.tag, answer, length);
}

static bool open_file(struct weir_file* file, weir_node storage, const char* name, uint32_t operation) {
  struct weir_disk_request question = {.operation = operation, .name = ""};
  struct weir_disk_reply reply = {0};
  struct weir_request request;
  if (strlen(name) >= sizeof question.name) return false;
  memcpy(question.name, name, strlen(name));
  ask(&request, storage, &question, &reply, sizeof reply);
  weir_wait(&request);
  *file = (struct weir_file){reply.size, storage, (uint16_t)reply.file};
  return reply.file >= 0;
}

bool weir_open(struct weir_file* file, weir_node storage, const char* name) {
  return open_file(file, storage, name, WEIR_DISK_OPEN);
}

bool weir_create(struct weir_file* file, weir_node storage, const char* name) {
  return open_file(file, storage, name, WEIR_DISK_CREATE);
}

void weir_read_start(struct weir_request* request, const struct weir_file* file, uint64_t offset, void* buffer,
                     uint32_t length) {
  struct weir_disk_request question = disk_read((struct weir_header){0}, file, offset, length);
  weir_charge_disk_request(length);
  ask(request, file->node, &question, buffer, length);
}

uint32_t weir_read(const struct weir_file* file, uint64_t offset, void* buffer, uint32_t length) {
  struct weir_request request;
  weir_read_start(&request, file, offset, buffer, length);
  return weir_wait(&request).length;
}

void weir_write_start(struct weir_request* request, const struct weir_file* file, uint64_t offset, const void* data,
                      uint32_t length) {
  weir_charge_disk_request(length);
  weir_post_send(request, disk_write_header(file, offset), data, length);
}

void weir_write(const struct weir_file* file, uint64_t offset, const void* data, uint32_t length) {
  struct weir_request request;
  weir_write_start(&request, file, offset, data, length);
  weir_wait(&request);
}

void weir_sync(const struct weir_file* file) {
  struct weir_disk_request question = {.operation = WEIR_DISK_SYNC};
  struct weir_request request;
  ask(&request, file->node, &question, NULL, 0);
  weir_wait(&request);
}
