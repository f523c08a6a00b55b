// firmware_hostile SEED, with two ranks on each of two nodes.
//
// Rank 0 fills its mailbox with nonsense that is close to sense, and changes it while the NIC reads it. Rank 1 shares
// its NIC, and must go on talking to rank 2 with its own memory unharmed. Rank 3 takes whatever it is sent.
#include <weir/portals_commands.h>
#include <weir/seastar/collectives.h>
#include <weir/seastar/mailbox.h>

#include "firmware_trials.h"

#define COMMANDS 6000
#define ROUNDS 300
#define SANDBOX_BYTES (1 << 20)
#define SECRET_BYTES 4096
#define SECRET_PORTAL 40

static uint32_t seed;
static uint32_t sandbox, neighbour;

static uint32_t roll(uint32_t sides) { return scramble(++seed) % sides; }

static uint32_t physical(uint64_t address) { return address + weir_process->to_physical; }

static uint32_t some_address(void) {
  const uint32_t addresses[] = {sandbox,
                                sandbox + 64,
                                sandbox + 3,
                                neighbour,
                                neighbour + 8,
                                0x80000000,
                                0xfffffff8,
                                sandbox + 800,
                                physical(weir_process->end),
                                physical(weir_process->start - 8)};
  return addresses[roll(10)];
}

static uint32_t some_length(void) {
  const uint32_t lengths[] = {0, 1, 8, 16, 17, 64, 512, 4096, 0x7fffff00, UINT32_MAX};
  return lengths[roll(10)];
}

static uint32_t some_handle(uint32_t kind) {
  return kind << PORTALS_KIND_SHIFT | roll(5) / 4 << PORTALS_INDEX_BITS | roll(12);
}

static uint32_t some_word(void) {
  const uint32_t choice = roll(4);
  return choice == 0 ? some_address() : choice == 1 ? some_length() : choice == 2 ? some_handle(1 + roll(4)) : roll(3);
}

static void submit_portals_command(void) {
  struct portals_command command = {.code = PORTALS_AC_ENTRY + roll(PORTALS_GETPUT), .flags = roll(256)};
  if (roll(2)) command.code = roll(4) ? PORTALS_PUT + roll(3) : PORTALS_MD_BIND;
  const bool is_about_md = command.code >= PORTALS_MD_UNLINK && command.code != PORTALS_POST;
  command.handle = roll(8) == 0 ? roll(3) : some_handle(is_about_md ? PORTALS_MD : PORTALS_ME);
  command.options = roll(64);
  if (command.code >= PORTALS_PUT) {
    command.move.nid = roll(3);
    command.move.pid = roll(3);
    command.move.portal = roll(4) ? 0 : SECRET_PORTAL;
    command.move.length = some_length();
    command.move.local_offset = roll(4) ? 0 : some_length();
    command.move.get_md = some_handle(PORTALS_MD);
  } else if (command.code == PORTALS_EQ_ALLOC) {
    command.queue.ring = some_address();
    command.queue.count = some_length();
  } else {
    command.entry.nid = command.entry.pid = PORTALS_ANY;
    command.entry.md = (struct portals_description){
        .start = some_address(), .length = some_length(), .threshold = -1, .queue = roll(2) * some_handle(PORTALS_EQ)};
  }
  seastar_submit(SEASTAR_PORTALS, &command, sizeof command);
}

static void attack(void) {
  volatile struct seastar_process_mailbox* mailbox = (void*)WEIR_MAILBOX_PAGE;
  static uint8_t room[SANDBOX_BYTES];
  sandbox = physical((uintptr_t)room);
  for (int i = 0; i < 8; i++) bind_bytes(room, 8192, 0);
  uint32_t unknown = 0;
  for (uint32_t i = 0; i < COMMANDS; i++) {
    const uint32_t choice = roll(16);
    if (choice == 0) {
      seastar_submit(SEASTAR_COLLECTIVE + 1 + roll(100), &i, sizeof i);
      unknown++;
    } else if (choice == 1) {
      const struct seastar_collective command = {.parent = {roll(3), roll(3)},
                                                 .children = {{roll(3), roll(300)}},
                                                 .child_count = roll(7),
                                                 .place = roll(7),
                                                 .count = roll(6),
                                                 .type = roll(8),
                                                 .operation = roll(9)};
      seastar_submit(SEASTAR_COLLECTIVE, &command, sizeof command);
    } else {
      submit_portals_command();
    }
    // All but the first word, lest a command become PtlNIFini and the rest be refused unread.
    if (roll(2)) mailbox->slots[roll(SEASTAR_PROCESS_SLOTS)].words[1 + roll(15)] = some_word();
  }
  weir_sleep_until(weir_time_ns() + 300000);
  CHECK(seastar_replies()->bad_commands == unknown);

  // It leaves with commands of every serial number nearby, and of any length.
  const uint32_t taken = seastar_replies()->commands_taken;
  for (uint32_t serial = taken; serial < taken + 3 * SEASTAR_PROCESS_SLOTS; serial++) {
    volatile struct seastar_request* slot = &mailbox->slots[(serial - 1) % SEASTAR_PROCESS_SLOTS];
    slot->word_count = (uint16_t)some_word();
    slot->serial = serial;
  }
}

static void wait_for_put(ptl_event_t* event) {
  do OK(PtlEQWait(eq, event));
  while (event->type != PTL_EVENT_PUT_END);
}

static void converse(uint32_t partner, uint8_t* secret) {
  static uint8_t landing[SECRET_BYTES];
  ptl_handle_me_t me;
  ptl_handle_md_t md;
  OK(PtlMEAttach(ni, SECRET_PORTAL, weir_id_of_rank(partner), 0, 0, PTL_RETAIN, PTL_INS_AFTER, &me));
  OK(PtlMDAttach(me, describe(landing, sizeof landing, PTL_MD_OP_PUT | PTL_MD_MANAGE_REMOTE), PTL_RETAIN, &md));
  md = bind_bytes(secret, SECRET_BYTES, 0);
  weir_job_barrier();
  for (uint32_t round = 0; round < ROUNDS; round++) {
    ptl_event_t event;
    OK(PtlPutRegion(md, round, 100, PTL_NO_ACK_REQ, weir_id_of_rank(partner), SECRET_PORTAL, 0, 0, round % 2 * 100, 0));
    wait_for_put(&event);
    CHECK(weir_rank_of_id(event.initiator) == partner && has_bytes(landing + event.offset, partner, round, 100));
  }
}

int main(int argc, char** argv) {
  CHECK(argc == 2);
  seed = atoi(argv[1]) << 20;
  const uint32_t rank = weir_process->rank;
  open_portals(64);
  uint8_t* secret = make_bytes(SECRET_BYTES);
  if (rank == 0 || rank == 3)
    expose(0, malloc(8192), 8192, PTL_MD_OP_PUT | PTL_MD_OP_GET | PTL_MD_MANAGE_REMOTE | PTL_MD_TRUNCATE);
  weir_job_barrier();
  if (rank == 1)
    OK(PtlPut(bind_bytes(secret, 0, 0), PTL_NO_ACK_REQ, weir_id_of_rank(0), 0, 0, 0, 0, physical((uintptr_t)secret)));
  if (rank == 1 || rank == 2) {
    converse(3 - rank, secret);
  } else {
    ptl_event_t event;
    if (rank == 0) wait_for_put(&event);
    weir_job_barrier();
    if (rank == 0) {
      neighbour = (uint32_t)event.hdr_data;
      attack();
      return 0;
    }
  }
  weir_job_barrier();  // which rank 0 reaches by leaving
  CHECK(has_bytes(secret, rank, 0, SECRET_BYTES));
  return 0;
}
