// Tries <weir/host.h> through the driver. The first argument names the trial.
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <weir/linux.h>

static uint32_t call(weir_node node, const char* name, uint32_t argument, uint16_t queue) {
  struct weir_call call = {.reply_queue = queue};
  static pthread_mutex_t lookups = PTHREAD_MUTEX_INITIALIZER;
  pthread_mutex_lock(&lookups);
  if (!weir_find_handler(&call.handler, node, name)) weir_fail("no such handler");
  pthread_mutex_unlock(&lookups);
  weir_invoke(&call, &argument, sizeof argument);
  weir_receive(node, queue, &argument, sizeof argument);
  return argument;
}

static void* count_up(void* queue) {
  for (uint32_t i = 0; i < 20; i++) {
    if (call(weir_self(), "scale", i, (uintptr_t)queue) % 1000 != 3 * i) weir_fail("a wrong answer");
  }
  return NULL;
}

static void use_threads(void) {
  pthread_t threads[3];
  for (uintptr_t i = 0; i < 3; i++) pthread_create(&threads[i], NULL, count_up, (void*)(i + 1));
  for (int i = 0; i < 3; i++) pthread_join(threads[i], NULL);
  puts("threads agree");
}

static void share_memory(void) {
  char* memory = weir_shared_memory(8192);
  strcpy(memory + 5000, "abc");
  weir_register_memory(7, memory + 4000, 2000, WEIR_MAY_READ | WEIR_MAY_WRITE);
  call(weir_self(), "capitalize", 1000, 0);
  puts(memory + 5000);
}

static void wait_in_vain(void) {
  char byte = 0;
  struct weir_request request;
  const uint64_t start = weir_now();
  const bool has_come = weir_receive_until(WEIR_ANY_NODE, 9, &byte, 1, start + 5000000, NULL);
  printf("came %d after %lu ms\n", has_come, (weir_now() - start) / 1000000);
  weir_receive_start(&request, WEIR_ANY_NODE, 9, &byte, 1);
  struct pollfd device = {.fd = weir_descriptor(), .events = POLLIN};
  const int before = poll(&device, 1, 1);
  struct weir_request send;
  weir_send_start(&send, weir_self(), 9, "x", 1);
  const int after = poll(&device, 1, -1);
  weir_poll(&request);
  printf("ready %d then %d with %c\n", before, after, byte);
  weir_receive_start(&request, WEIR_ANY_NODE, 9, &byte, 1);  // left for the driver to take back
}

static void read_file(const char* storage) {
  struct weir_file file;
  if (!weir_open(&file, weir_node_named(storage), "input")) weir_fail("no input");
  char* bytes = malloc(file.size);
  weir_output("copy", bytes, weir_read(&file, 0, bytes, file.size));
  free(bytes);
}

// Each of these dies before its work is done.
static void die_early(const char* node, const char* what, const char* how) {
  static char bytes[100000];
  struct weir_call call = {.stream_length = strcmp(what, "sum") == 0 ? 2 * sizeof bytes : 0};
  struct weir_file file;
  struct weir_request request;
  if (strcmp(what, "read") == 0 && weir_open(&file, weir_node_named(node), "input")) {
    weir_read_start(&request, &file, 1, bytes, sizeof bytes);
  } else {
    weir_register_memory(7, weir_shared_memory(4096), 4096, WEIR_MAY_WRITE);
    weir_find_handler(&call.handler, weir_node_named(node), what);
    weir_invoke(&call, NULL, 0);
    if (strcmp(how, "part") == 0) weir_stream_write(&call, 0, bytes, 70001);
    if (strcmp(how, "hole") == 0) weir_stream_write_start(&request, &call, sizeof bytes, bytes, sizeof bytes);
    if (strcmp(how, "pair") == 0) weir_invoke(&call, NULL, 0);
    if (strcmp(how, "told") == 0) weir_send(weir_self(), 5, &call.stream_name, sizeof call.stream_name);
  }
  raise(SIGKILL);
}

int main(int argc, char** argv) {
  static char large[5 << 20];
  const char* trial = argv[1];
  if (strcmp(trial, "call") == 0)
    printf("%u\n", call(weir_node_named(argv[2]), argv[3], strtoul(argv[4], NULL, 10), 0));
  if (strcmp(trial, "die") == 0) die_early(argv[2], argv[3], argv[argc - 1]);
  if (strcmp(trial, "threads") == 0) use_threads();
  if (strcmp(trial, "memory") == 0) share_memory();
  if (strcmp(trial, "deadline") == 0) wait_in_vain();
  if (strcmp(trial, "read") == 0) read_file(argv[2]);
  if (strcmp(trial, "large") == 0) weir_send(weir_self(), 1, large, sizeof large);
  if (strcmp(trial, "stack") == 0) weir_register_memory(1, &argc, sizeof argc, WEIR_MAY_READ);
  return 0;
}
