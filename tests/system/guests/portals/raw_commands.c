// Commands that the library would never make. Each gets an error, and the interface still works afterwards.
#include <weir/abi/memory_map.h>
#include <weir/portals_commands.h>

#include "harness.h"

static int run(struct portals_command command) {
  struct portals_result result;
  return weir_portals_command(&command, &result);
}

static void memory_outside_the_process(void) {
  const uint32_t base = weir_process->to_physical;
  const uint32_t outside[] = {0, base + weir_process->start - 8, base + weir_process->end - 8, WEIR_RAM_BASE,
                              UINT32_MAX - 7};
  for (size_t i = 0; i < sizeof outside / sizeof outside[0]; ++i) {
    struct portals_command command = {.code = PORTALS_MD_BIND, .entry.md = {.start = outside[i], .length = 16}};
    CHECK(run(command) == PTL_MD_ILLEGAL);
    command.options = PTL_MD_IOVEC;
    CHECK(run(command) == PTL_MD_ILLEGAL);
    CHECK(run((struct portals_command){.code = PORTALS_EQ_ALLOC, .queue = {outside[i], 1}}) == PTL_SEGV);
  }
  CHECK(run((struct portals_command){.code = PORTALS_EQ_ALLOC, .queue = {base + weir_process->start, 1}}) == PTL_SEGV);
  CHECK(run((struct portals_command){.code = PORTALS_EQ_ALLOC, .queue = {base + weir_process->writable, 1U << 28}}) ==
        PTL_SEGV);
  CHECK(run((struct portals_command){.code = 0}) == PTL_FAIL && run((struct portals_command){.code = 200}) == PTL_FAIL);
}

static void a_bad_put_that_wants_no_result_fails_by_an_event(void) {
  const ptl_handle_md_t md = bind(md_of(source, 8, INF, QUIET, mine), PTL_RETAIN);
  run((struct portals_command){.code = PORTALS_PUT, .flags = PORTALS_NO_RESULT, .handle = md, .move.length = 9});
  ptl_event_t event;
  CHECK(PtlEQWait(mine, &event) == PTL_OK && event.type == PTL_EVENT_SEND_END && event.ni_fail_type == PTL_NI_FAIL);
}

static void random_commands(void) {
  const struct posted posted = post(1, md_of(sink, 8, INF, PTL_MD_OP_PUT | QUIET, served), PTL_RETAIN);
  uint64_t state = 1 + weir_process->rank;
  for (int i = 0; i < 300; ++i) {
    uint64_t words[8];
    for (int word = 0; word < 8; ++word) words[word] = state = state * 6364136223846793005 + 1442695040888963407;
    struct portals_command command;
    memcpy(&command, words, sizeof command);
    command.code = (uint8_t)(PORTALS_EQ_ALLOC + i % (PORTALS_GETPUT - PORTALS_EQ_ALLOC + 1));
    command.flags &= (uint8_t)~PORTALS_NO_RESULT;
    if (command.code >= PORTALS_PUT) command.handle = silent;
    if (command.code == PORTALS_POST) command.handle = posted.me;
    if (command.code != PORTALS_ME_ATTACH_ANY) CHECK(run(command) != PTL_OK);
  }
  settle();
  put(1, 8, 0);
  CHECK(EXPECT(served, PUT_END).md_handle == posted.md && holds(sink, before, 0, 8));
}

void check_raw_commands(void) {
  STEP(memory_outside_the_process);
  STEP(a_bad_put_that_wants_no_result_fails_by_an_event);
  STEP(random_commands);
}
