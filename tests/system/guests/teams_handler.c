// Handlers for teams_host.c.
#include <stdlib.h>

#include <weir/handler.h>

#include "teams.h"

WEIR_HANDLER(stage, const struct stage_args* args) {
  volatile uint32_t* fed = weir_team_words();
  char* copy = malloc(args->unit);
  for (uint32_t turn = weir_team_rank();; turn += weir_team_size()) {
    const uint32_t begin = turn * args->unit;
    weir_release(weir_stream() + begin);
    if (weir_stream_await(begin + 1) <= begin) {
      // The turn after the last unit ends the output.
      if (begin - args->unit < weir_stream_length() || turn == 0) {
        weir_turn_wait(turn);
        args->feeds ? weir_feed_end(args->next, *fed) : weir_reply(NULL, 0);
      }
      break;
    }
    weir_stream_take(copy, begin, args->unit);
    weir_turn_wait(turn);
    if ((uint8_t)copy[0] % args->drops != 0) {
      args->feeds ? weir_feed(args->next, *fed, copy, args->unit) : weir_reply_part(copy, args->unit);
      *fed += args->unit;
    }
    weir_turn_pass(turn);
  }
  free(copy);
  weir_release_all();
}

// The last member to finish replies with the sum, and with the CPUs that took part.
WEIR_HANDLER(add_up, const void* args) {
  (void)args;
  atomic_uint* shared = weir_scratchpad();
  for (int i = 0; i < kAdditions; i++) atomic_fetch_add(&shared[0], weir_team_rank() + 1);
  for (unsigned seen = 0; !atomic_compare_exchange_weak(&shared[1], &seen, seen | 1U << weir_cpu());) continue;
  if (atomic_fetch_add((atomic_uint*)weir_team_words(), 1) + 1 == weir_team_size()) weir_reply(shared, 8);
}

WEIR_HANDLER(read_word, const uint32_t* address) {
  const uint32_t word = *(volatile uint32_t*)*address;
  weir_reply(&word, sizeof word);
}

WEIR_HANDLER(feed_with_a_gap, const struct stage_args* args) {
  weir_feed(args->next, 0, args, 4);
  weir_feed(args->next, 8, args, 4);
}
