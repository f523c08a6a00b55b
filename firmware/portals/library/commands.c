// How a command reaches the core: by a system call in host mode, and through the process's mailbox in NIC mode.
#include <string.h>

#include <weir/seastar/mailbox.h>

#include "../../runtime/process/calls.h"
#include "library.h"

static volatile struct seastar_process_mailbox* mailbox;
static uint32_t submitted;
static uint32_t results;

// The NIC writes these.
static _Alignas(64) struct portals_answers answers;
static _Alignas(64) volatile struct seastar_replies replies;

bool open_channel(void) {
  static bool is_open;
  if (is_open) return true;
  const uint64_t address = system_call(CALL_OPEN, (uintptr_t)&answers, (uintptr_t)&replies);
  mailbox = (volatile struct seastar_process_mailbox*)(uintptr_t)address;
  is_open = address != CALL_REFUSED;
  return is_open;
}

volatile struct seastar_replies* seastar_replies(void) { return &replies; }

typedef uint64_t command_word __attribute__((may_alias));

// Each store crosses HyperTransport, so they are wide, and zeros at the end are left out.
static void submit(enum seastar_request_kind kind, const command_word* words, uint32_t count) {
  while (count != 0 && words[count - 1] == 0) --count;
  if (submitted - replies.commands_taken >= SEASTAR_PROCESS_SLOTS) {
    while (submitted - read_and_reserve(&replies.commands_taken) >= SEASTAR_PROCESS_SLOTS) wait_for_write();
  }
  volatile uint64_t* slot = (volatile uint64_t*)&mailbox->slots[submitted % SEASTAR_PROCESS_SLOTS];
  for (uint32_t i = 0; i < count; ++i) slot[i] = words[i];
  _Static_assert(offsetof(struct seastar_request, kind) == 4 * SEASTAR_PROCESS_WORDS,
                 "kind, word_count and serial are one store");
  slot[SEASTAR_PROCESS_WORDS / 2] = kind | 2 * count << 16 | (uint64_t)++submitted << 32;
}

void seastar_submit(enum seastar_request_kind kind, const void* command, uint32_t bytes) {
  uint64_t words[SEASTAR_PROCESS_WORDS / 2] = {0};
  memcpy(words, command, bytes < sizeof words ? bytes : sizeof words);
  submit(kind, words, sizeof words / 8);
}

int run_command(const struct portals_command* command, struct portals_result* result) {
  if (!weir_process->nic_mode) return (int)system_call(CALL_PORTALS, (uintptr_t)command, (uintptr_t)result);
  submit(SEASTAR_PORTALS, (const command_word*)command, sizeof *command / 8);
  if (command->flags & PORTALS_NO_RESULT) return PTL_OK;
  // A round trip is shorter than a switch to another process and back.
  for (++results; read_and_reserve(&answers.results) != results;) wait_for_write();
  *result = answers.result;
  return (int)result->status;
}

// For code that makes commands itself, so that the library's count of results stays right.
int weir_portals_command(const struct portals_command* command, struct portals_result* result) {
  return open_channel() ? run_command(command, result) : PTL_FAIL;
}
