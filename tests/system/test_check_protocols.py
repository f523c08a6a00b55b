"""--check on what protocol code does: kept buffers, timers, small atomics and memory that devices write."""

import pytest
from support.packets import HANDLER_PRELUDE, host, numbered, sink, source, switch, system

CASES = """
#include <stdlib.h>
static struct weir_mutex mutex;
static struct { _Atomic uint16_t hits; uint16_t port; } entry;
static _Atomic uint8_t lone;
static _Atomic uint64_t last;
static void* volatile kept[8];
WEIR_TIMER_HANDLER(tick, uint32_t block) {}
WEIR_PACKET_HANDLER(neighbours, uint8_t* message, uint32_t length) {
  entry.hits++, lone++;
  weir_lock(&mutex), entry.port++, weir_unlock(&mutex);
}
WEIR_PACKET_HANDLER(unordered, uint8_t* message, uint32_t length) {
  static volatile uint32_t count;
  atomic_fetch_add_explicit(&lone, 1, memory_order_relaxed), count++;
  atomic_fetch_add_explicit(&lone, 1, memory_order_relaxed);
}
WEIR_PACKET_HANDLER(wide, uint8_t* message, uint32_t length) { message[1] = last, last = weir_now(); }
WEIR_PACKET_HANDLER(regrown, uint8_t* message, uint32_t length) {
  char* volatile first = malloc(8);
  if (message[0] % 2 == 0) {
    char* volatile text = strdup("abcde");
    message[1] = strlen(text);
    free(text);
  } else {
    first = realloc(first, length);
    memcpy(first, message, length);
  }
  free(first);
}
WEIR_PACKET_HANDLER(timed, uint8_t* message, uint32_t length) { weir_timer_repeat(tick, (uintptr_t)malloc(8), 9000); }
WEIR_PACKET_HANDLER(holder, uint8_t* message, uint32_t length) { kept[message[0]] = weir_keep(); }
WEIR_PACKET_HANDLER(loser, uint8_t* message, uint32_t length) { if (message[0] < 3) weir_keep(); }
"""


def checked(weir, handler, *flags):
    weir("cc", "--target", "handler", *flags, weir.write("h.c", HANDLER_PRELUDE + CASES), "-o", "handler.elf").ok()
    nodes = {
        "source0": source(messages=numbered(8, 64)),
        "switch0": switch({"handler": handler}, cpus=4, buffers=32),
        "sink0": sink(),
    }
    return weir("run", "--check", system(weir, nodes))


@pytest.mark.parametrize(
    "case", ["neighbours", "neighbours -fsanitize=address", "wide --clang", "regrown", "timed", "holder"]
)
def test_correct_code_is_clean(weir, case):
    checked(weir, *case.split()).ok()


def test_a_relaxed_operation_on_a_byte_orders_nothing(weir):
    assert "data race" in checked(weir, "unordered").stderr


def test_a_kept_buffer_that_nothing_points_to_is_a_leak(weir):
    run = checked(weir, "loser")
    assert (run.code, "nothing points to 3 of the buffers" in run.stderr) == (3, True), run.stderr


@pytest.mark.parametrize(
    ("size", "then", "words"),
    [(4, "", None), (2, "", "heap overrun"), (4, "free(block), block = NULL;", "use after free")],
)
def test_a_message_must_fit_the_block_that_receives_it(weir, size, then, words):
    program = f"""char* block;
    int main(void) {{
      struct weir_request request;
      weir_receive_start(&request, WEIR_ANY_NODE, 0, block = malloc({size}), 4);
      {then}
      weir_send(weir_self(), 0, "four", 4);
      weir_wait(&request);
    }}"""
    run = weir("run", "--check", system(weir, {"host0": host(), "switch0": {"model": "switch"}}, program=program))
    assert (run.code, (words or "") in run.stderr) == (3 if words else 0, True), run.stderr
