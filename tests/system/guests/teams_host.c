// The first argument names a trial of teams, fed streams or the NIC, and the rest are its own.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <weir/host.h>

#include "teams.h"

static char buffer[1 << 20];

static uint32_t number(const char* text) { return (uint32_t)strtoul(text, NULL, 0); }

static struct weir_call team_call(const char* node, const char* handler, uint32_t members, uint64_t stream_length) {
  struct weir_call call = {.stream_length = stream_length, .placement = WEIR_ON_CPU, .cpu = WEIR_TEAM_OF(members)};
  if (!weir_find_handler(&call.handler, weir_node_named(node), handler)) weir_fail("no such handler");
  return call;
}

static struct weir_file open_input(void) {
  struct weir_file file;
  if (!weir_open(&file, weir_node_named("storage0"), "input")) weir_fail("no input");
  return file;
}

// UNIT, and for each stage from the last to the first: NODE MEMBERS DROPS.
static void chain_stages(char** words) {
  const struct weir_file file = open_input();
  struct stage_args args = {.unit = number(*words++)};
  struct weir_call call = {0};
  for (; *words != NULL; words += 3, args.feeds = 1) {
    args.drops = number(words[2]);
    args.next = weir_stream_of(&call);
    call = team_call(words[0], "stage", number(words[1]), words[3] != NULL ? WEIR_OPEN_ENDED : file.size);
    weir_invoke(&call, &args, sizeof args);
  }
  if (file.size != 0) weir_stream_read(&call, 0, &file, 0, (uint32_t)file.size);
  // Nothing is received at first, so the stages fill up and hold each other back.
  weir_sleep_until(weir_ticks() + 100000);
  weir_output("kept.bin", buffer, weir_receive(WEIR_ANY_NODE, 0, buffer, sizeof buffer).length);
}

// NODE HANDLER MEMBERS WORD: prints the reply's words.
static void call_once(char** words) {
  struct weir_call call = team_call(words[0], words[1], number(words[2]), 0);
  const uint32_t word = number(words[3]);
  uint32_t reply[2] = {0};
  weir_invoke(&call, &word, sizeof word);
  weir_receive(call.handler.node, 0, reply, sizeof reply);
  printf("%u %u\n", (unsigned)reply[0], (unsigned)reply[1]);
}

static void feed_with_a_gap(void) {
  struct weir_call reader = team_call("host0", "stage", 1, WEIR_OPEN_ENDED);
  struct weir_call writer = team_call("switch0", "feed_with_a_gap", 1, 0);
  struct stage_args args = {.unit = 4, .drops = 1};
  weir_invoke(&reader, &args, sizeof args);
  args.next = weir_stream_of(&reader);
  weir_invoke(&writer, &args, sizeof args);
  weir_receive(WEIR_ANY_NODE, 0, buffer, sizeof buffer);
}

// PIECE: sends the file to this host, takes it in pieces of that size, and writes the checksum of each request.
static void sum_pieces(char** words) {
  const struct weir_file file = open_input();
  const uint32_t size = weir_read(&file, 0, buffer, (uint32_t)file.size);
  struct weir_request send;
  struct weir_request receive;
  weir_send_start(&send, weir_self(), 7, buffer, size);
  for (bool more = true; more;) {
    weir_receive_start(&receive, weir_self(), 7, buffer + size, number(words[0]));
    more = weir_wait(&receive).more;
    weir_output("sums.bin", &(uint16_t){weir_checksum(&receive)}, 2);
  }
  weir_wait(&send);
  weir_output("sums.bin", &(uint16_t){weir_checksum(&send)}, 2);
}

int main(int argc, char** argv) {
  (void)argc;
  if (strcmp(argv[1], "stages") == 0) chain_stages(argv + 2);
  if (strcmp(argv[1], "call") == 0) call_once(argv + 2);
  if (strcmp(argv[1], "gap") == 0) feed_with_a_gap();
  if (strcmp(argv[1], "sums") == 0) sum_pieces(argv + 2);
  if (strcmp(argv[1], "read") == 0) return (int)*(volatile uint32_t*)(uintptr_t)number(argv[2]);
  return 0;
}
