// Sends its arguments through the packet handlers, bound for itself, and prints what arrives.
#include <stdio.h>
#include <string.h>

#include <weir/host.h>

enum { QUEUE = 3, REDIRECTED = 7, ADDITIONS = 100 };

static char text[2000];

static struct weir_handler find(const char* name) {
  struct weir_handler handler;
  if (!weir_find_handler(&handler, weir_node_named("switch0"), name)) weir_fail("no such handler");
  return handler;
}

static void print_next(uint16_t queue) {
  const int length = (int)weir_receive(WEIR_ANY_NODE, queue, text, sizeof text).length;
  printf("%.*s\n", length, text);
}

static void add(void) {
  static struct weir_request sends[ADDITIONS];
  static const uint32_t kAmount = 0xf0000001;
  const struct weir_handler handler = find("add");
  for (int i = 0; i < ADDITIONS; i++)
    weir_send_through_start(&sends[i], handler, weir_self(), QUEUE, &kAmount, sizeof kAmount);
  for (int i = 0; i < ADDITIONS; i++) weir_receive(handler.node, QUEUE, text, sizeof text);
  struct weir_call call = {.handler = find("totals")};
  uint64_t totals[3];
  weir_invoke(&call, NULL, 0);
  weir_receive(handler.node, 0, totals, sizeof totals);
  printf("%lu %lu %lu\n", totals[0], totals[1], totals[2]);
}

static void chain(struct weir_handler edit) {
  const struct {
    struct weir_handler next;
    char text[4];
  } message = {edit, {'u', 'p', 'o', 'n'}};
  weir_send_through(find("pass_on"), weir_self(), QUEUE, &message, sizeof message);
  print_next(QUEUE);
}

int main(int argc, char** argv) {
  const struct weir_handler edit = find("edit");
  weir_measure_begin();
  for (int i = 1; i < argc; i++) {
    const char* word = argv[i];
    if (strcmp(word, "add") == 0) {
      add();
    } else if (strcmp(word, "chain") == 0) {
      chain(edit);
    } else {
      weir_send_through(edit, weir_self(), QUEUE, word, strlen(word));
      if (word[0] != 'd') print_next(word[0] == 'r' ? REDIRECTED : QUEUE);
    }
  }
  weir_measure_end();
  return 0;
}
