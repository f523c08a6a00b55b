// One image serves all nodes. Its arguments are `role=host|interface|controller`, and for the host the settings below.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "fs.h"
#include "roles.h"
#include "server.h"

#define DEVICE_THREADS 64
#define LARGEST_PREFETCH (256 * 1024)

struct layout layout;

static char** arguments;
static uint64_t cache_bytes;

static const char* setting(const char* name) {
  const size_t length = strlen(name);
  for (char** each = arguments; *each; each++)
    if (strncmp(*each, name, length) == 0 && (*each)[length] == '=') return *each + length + 1;
  char cause[80];
  snprintf(cause, sizeof cause, "the split operating system needs the argument %s=", name);
  weir_refuse(cause);
}

static uint64_t number_setting(const char* name, uint64_t least, uint64_t most) {
  char* end;
  const uint64_t number = strtoull(setting(name), &end, 10);
  if (*end == '\0' && number >= least && number <= most) return number;
  char cause[80];
  snprintf(cause, sizeof cause, "%s must be a number from %lu to %lu", name, (unsigned long)least, (unsigned long)most);
  weir_refuse(cause);
}

static enum mode mode_setting(void) {
  const char* mode = setting("mode");
  if (strcmp(mode, "conventional") == 0) return MODE_CONVENTIONAL;
  if (strcmp(mode, "active") == 0) return MODE_ACTIVE;
  if (strcmp(mode, "direct") == 0) return MODE_DIRECT;
  weir_refuse("mode must be conventional, active or direct");
}

static uint32_t find_devices(const char* kind, weir_node* nodes) {
  char name[16];
  for (uint32_t count = 0; count < MAX_DEVICES; count++) {
    snprintf(name, sizeof name, "%s%u", kind, (unsigned)count);
    if (count == 0) {
      nodes[0] = weir_node_named(name);
    } else if (!weir_find_node(name, &nodes[count])) {
      return count;
    }
  }
  return MAX_DEVICES;
}

// The controllers must be ready before any interface is, since a request can reach them from there.
static void boot(struct task* task) {
  (void)task;
  for (uint32_t disk = 0; disk < layout.disk_count; disk++) {
    if (layout.mode == MODE_CONVENTIONAL) {
      fs_create(disk);
    } else {
      struct message start = {.kind = MESSAGE_START, .device = (uint8_t)disk, .text_bytes = sizeof layout};
      channel_call(channel_to(layout.disks[disk], 0), &start, &layout);
    }
  }
  server_start(cache_bytes);
}

static _Noreturn void run_host(void) {
  layout.mode = mode_setting();
  const uint64_t prefetch = number_setting("prefetch", PIECE_BYTES, LARGEST_PREFETCH);
  layout.prefetch_bytes = (uint32_t)(prefetch / PIECE_BYTES * PIECE_BYTES);
  layout.harts = hart_count();
  layout.host = this_node;
  layout.interface_count = find_devices("nic", layout.interfaces);
  layout.disk_count = find_devices("storage", layout.disks);
  cache_bytes = number_setting("cache", 0, INT32_MAX);
  channel_receiver = host_receive;
  static struct task first_task = {.run = boot};
  task_start(&first_task);
  runtime_run((uint32_t)number_setting("threads", 1, 64));
}

int main(int argc, char** argv) {
  (void)argc;
  arguments = argv;
  this_node = weir_self();
  const char* role = setting("role");
  if (strcmp(role, "host") == 0) run_host();
  if (strcmp(role, "interface") == 0) channel_receiver = interface_receive;
  if (strcmp(role, "controller") == 0) channel_receiver = controller_receive;
  if (!channel_receiver) weir_refuse("role must be host, interface or controller");
  runtime_run(DEVICE_THREADS);
}
