// The trusted mailbox and its events, and the opening and closing of a process's interface.
#include "nic.h"

#include <string.h>

#include "../runtime/services.h"

#define MAILBOX ((volatile struct seastar_kernel_mailbox*)(WEIR_SEASTAR_SCRATCH_BASE + SEASTAR_MAILBOX_OFFSET(0)))

_Static_assert(WEIR_MOST_NIC_PROCESSES == SEASTAR_MAILBOXES - 1, "the launcher's limit");

_Alignas(64) struct seastar_kernel_memory nic_memory;

static uint32_t submitted;
static uint32_t events_taken;
static uint32_t requests_done;

static void wait_until_fewer_than(uint32_t commands) {
  const volatile uint32_t* taken = &nic_memory.commands_taken;
  if (submitted - *taken < commands) return;
  while (submitted - read_and_reserve(taken) >= commands) wait_for_write();
}

void nic_submit(struct seastar_command command) {
  wait_until_fewer_than(SEASTAR_KERNEL_SLOTS);
  volatile uint64_t* slot = (volatile uint64_t*)&MAILBOX->slots[submitted % SEASTAR_KERNEL_SLOTS];
  command.serial = ++submitted;
  uint64_t words[sizeof command / 8];
  _Static_assert(sizeof words == sizeof command, "the serial is in the last store");
  memcpy(words, &command, sizeof words);
  __asm__ volatile("" : : : "memory");
  for (size_t i = 0; i < sizeof command / 8; ++i) slot[i] = words[i];
}

void nic_interrupt(void) {
  (void)WEIR_REGISTER(WEIR_SEASTAR_HOST_BASE, WEIR_SEASTAR_HOST_CLAIM);
  for (;;) {
    const struct seastar_event* event = &nic_memory.events[events_taken % SEASTAR_EVENTS];
    if (*(const volatile uint32_t*)&event->serial != events_taken + 1) return;
    __asm__ volatile("" : : : "memory");
    if (event->kind == SEASTAR_DONE) {
      ++requests_done;
    } else {
      driver_event(event);
    }
    if (++events_taken % (SEASTAR_EVENTS / 4) == 0) MAILBOX->events_taken = events_taken;
  }
}

void nic_wait(void) {
  const uint64_t enabled = READ_CSR(mie);
  WRITE_CSR(mie, NIC_INTERRUPT);
  __asm__ volatile("wfi" : : : "memory");
  WRITE_CSR(mie, enabled);
  nic_interrupt();
}

// For a command that DONE answers.
static void request(struct seastar_command command) {
  const uint32_t before = requests_done;
  nic_submit(command);
  while (requests_done == before) nic_wait();
}

void nic_boot(void) {
  nic_submit((struct seastar_command){.kind = SEASTAR_BOOT,
                                      .boot = {.memory = address_of(&nic_memory), .processes = job->count}});
}

static bool can_take(const struct process* process, uint32_t address, size_t bytes) {
  return address % 8 == 0 && owns(process, address, bytes, true);
}

uint64_t nic_open(struct process* process, uint32_t answers, uint32_t replies) {
  const struct weir_process* map = &process->task->process;
  if (process->ni != NULL || process->mailbox != 0 || !can_take(process, answers, sizeof(struct portals_answers)) ||
      !can_take(process, replies, sizeof(struct seastar_replies))) {
    return CALL_REFUSED;
  }
  const uint16_t pid = (uint16_t)index_of(process);
  const struct portals_process client = {{(uint16_t)(map->rank / map->ranks_per_node), pid, map->uid, map->jid},
                                         map->nodes,
                                         map->start,
                                         map->writable,
                                         map->end,
                                         map->doorbell,
                                         answers};
  if (!map->nic_mode) {
    void* arena = allocate(job->interface_bytes);
    if (arena == NULL) return CALL_REFUSED;
    process->ni = portals_open(arena, job->interface_bytes, &client);
    return 0;
  }
  request((struct seastar_command){.kind = SEASTAR_OPEN, .pending = pid + 1, .open = {address_of(&client), replies}});
  process->mailbox = WEIR_SEASTAR_SCRATCH_BASE + SEASTAR_MAILBOX_OFFSET(pid + 1);
  protect(process);
  return process->mailbox;
}

void nic_close(struct process* process) {
  process->ni = NULL;
  if (process->mailbox != 0)
    request((struct seastar_command){.kind = SEASTAR_CLOSE, .pending = (uint16_t)(index_of(process) + 1)});
}

void nic_report(void) {
  while (driver_is_busy()) nic_wait();
  request((struct seastar_command){.kind = SEASTAR_REPORT});
}
