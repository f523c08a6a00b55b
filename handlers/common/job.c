#include "job.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

_Noreturn static void fail_for_lack_of(const char* what, const char* name) {
  fputs(what, stderr);
  weir_fail(name);
}

_Noreturn void job_refuse(const char* format, ...) {
  char cause[256];
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(cause, sizeof cause, format, arguments);
  va_end(arguments);
  weir_refuse(cause);
}

const char* job_text(const struct job* job, const char* name) {
  const size_t length = strlen(name);
  for (char** arg = job->args; *arg != NULL; arg++) {
    if (strncmp(*arg, name, length) == 0 && (*arg)[length] == '=') return *arg + length + 1;
  }
  fail_for_lack_of("the program needs an argument NAME=VALUE for ", name);
}

int64_t job_number(const struct job* job, const char* name) {
  char* end = NULL;
  const int64_t number = strtoll(job_text(job, name), &end, 10);
  if (*end != '\0') fail_for_lack_of("the program needs a plain number for ", name);
  return number;
}

struct job job_from(char** argv) {
  weir_set_reliable(true);
  struct job job = {.args = argv + 1};
  job.active = strcmp(job_text(&job, "mode"), "active") == 0;
  job.outstanding = strcmp(job_text(&job, "prefetch"), "true") == 0 ? 2 : 1;
  job.request_bytes = (uint32_t)job_number(&job, "request");
  for (uint32_t i = 0; i < job.outstanding; i++) job.buffers[i] = job_allocate(job.request_bytes);
  return job;
}

struct weir_file job_open(weir_node storage, const char* name) {
  struct weir_file file;
  if (!weir_open(&file, storage, name)) fail_for_lack_of("the disks have no file called ", name);
  return file;
}

struct weir_handler job_handler(weir_node node, const char* name) {
  struct weir_handler handler;
  if (!weir_find_handler(&handler, node, name)) fail_for_lack_of("the target has no handler called ", name);
  return handler;
}

_Noreturn static void refuse_for_memory(size_t bytes) {
  job_refuse(
      "this input needs another %zu bytes, for which the host has no room; raise its memory.size, which is at most 2 "
      "GiB",
      bytes);
}

void job_check_room(size_t bytes) {
  if (bytes > PTRDIFF_MAX || sbrk((ptrdiff_t)bytes) == (void*)-1) refuse_for_memory(bytes);
  sbrk(-(ptrdiff_t)bytes);
}

void* job_allocate(size_t bytes) {
  enum { LINE = 128 };
  char* start = bytes < PTRDIFF_MAX - 2 * LINE ? sbrk((ptrdiff_t)(bytes / LINE + 2) * LINE) : (char*)-1;
  if (start == (char*)-1) refuse_for_memory(bytes);
  return start + -(uintptr_t)start % LINE;
}

static size_t slot_of(const struct job* job, uint64_t turn) { return job->outstanding == 2 ? turn % 2 : 0; }

static uint64_t requests_in(const struct job* job, const struct weir_file* file) {
  return (file->size + job->request_bytes - 1) / job->request_bytes;
}

static uint32_t bytes_in_request(const struct job* job, const struct weir_file* file, uint64_t request) {
  return (uint32_t)weir_min(file->size - request * job->request_bytes, (uint64_t)job->request_bytes);
}

void job_scan(const struct job* job, const struct weir_file* file, job_consumer* consume, void* context) {
  struct weir_request reads[2];
  const uint64_t total = requests_in(job, file);
  for (uint64_t issued = 0, done = 0; done < total; done++) {
    for (; issued < total && issued < done + job->outstanding; issued++) {
      const size_t slot = slot_of(job, issued);
      weir_read_start(&reads[slot], file, issued * job->request_bytes, job->buffers[slot],
                      bytes_in_request(job, file, issued));
    }
    const size_t slot = slot_of(job, done);
    consume(context, job->buffers[slot], weir_wait(&reads[slot]).length);
  }
}

void job_stream(const struct job* job, const struct weir_file* file, const struct weir_call* call, uint32_t position,
                job_consumer* consume, void* context) {
  struct weir_request receives[2];
  const uint64_t total = requests_in(job, file);
  // A reply that is longer than a buffer takes several receives.
  for (uint64_t issued = 0, answered = 0, posted = 0, received = 0; answered < total; received++) {
    for (; issued < total && issued < answered + job->outstanding; issued++) {
      const uint64_t offset = issued * job->request_bytes;
      weir_stream_read(call, position + (uint32_t)offset, file, offset, bytes_in_request(job, file, issued));
    }
    for (; posted - received < issued - answered; posted++) {
      const size_t slot = slot_of(job, posted);
      weir_receive_start(&receives[slot], call->handler.node, call->reply_queue, job->buffers[slot],
                         job->request_bytes);
    }
    const size_t slot = slot_of(job, received);
    const struct weir_outcome reply = weir_wait(&receives[slot]);
    if (reply.length != 0) consume(context, job->buffers[slot], reply.length);
    answered += !reply.more;
  }
}
