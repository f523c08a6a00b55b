// Invokes the handlers of races_handler.c, in the order that its argument names.
#include <string.h>

#include <weir/host.h>

struct hop {
  struct weir_handler next;
  uint32_t left;
  uint32_t is_late;
};

static struct weir_call call_of(const char* node, const char* handler) {
  struct weir_call call = {0};
  if (!weir_find_handler(&call.handler, weir_node_named(node), handler)) weir_fail("no handler");
  return call;
}

static void await(int replies) {
  while (replies-- != 0) weir_receive(WEIR_ANY_NODE, 0, NULL, 0);
}

int main(int argc, char** argv) {
  const char* trial = argv[argc - 1];
  struct weir_call call = call_of("switch0", "answer");
  struct hop hop = {.is_late = strcmp(trial, "late_answer") == 0 || strcmp(trial, "out_of_turn") == 0};
  if (strcmp(trial, "answer") == 0 || strcmp(trial, "one_cpu") == 0) {
    if (trial[0] == 'o') call.placement = WEIR_ON_CPU;
    for (int i = 0; i < 3; i++) {
      weir_invoke(&call, &hop, sizeof hop);
      weir_sleep_until(weir_ticks() + 1000);  // The reply has come by then, but has not been received.
    }
    await(3);
  } else if (strcmp(trial, "long") == 0) {
    static char message[4000];
    for (int i = 0; i < 50; i++) weir_send(weir_node_named("sink0"), 0, message, sizeof message);
    weir_sleep_until(weir_ticks() + 1000);
  } else if (strcmp(trial, "bounce") == 0) {
    call = call_of("switch0", "bounce");
    hop = (struct hop){call_of("switch1", "bounce").handler, 200, 0};
    weir_invoke(&call, &hop, sizeof hop);
    await(1);
  } else {
    if (strstr(trial, "turn") != NULL) {
      call = call_of("switch0", "in_turns");
      call.placement = WEIR_ON_CPU;
      call.cpu = WEIR_TEAM_OF(3);
    }
    for (int i = 0; i < 100; i++) {
      weir_invoke(&call, &hop, sizeof hop);
      await(1);
    }
  }
}
