// The transport over a SeaStar: the trusted mailbox and its events.
#include <string.h>

#include <weir/abi/boot.h>
#include <weir/seastar/mailbox.h>

#include "../../runtime/services.h"
#include "transport.h"

#define MAILBOX ((volatile struct seastar_kernel_mailbox*)(WEIR_SEASTAR_SCRATCH_BASE + SEASTAR_MAILBOX_OFFSET(0)))

_Static_assert(WEIR_MOST_NIC_PROCESSES == SEASTAR_MAILBOXES - 1, "the launcher's limit");
_Static_assert(TRANSPORT_SLOTS == SEASTAR_KERNEL_SENDS && WEIR_SEASTAR_HOST_SYSTEM_CALL == WEIR_OS_SYSTEM_CALL,
               "the ABI");

const struct weir_image_stamp weir_image_stamp = {WEIR_ABI_VERSION, WEIR_IMAGE_LIGHTWEIGHT_KERNEL};
const uint32_t transport_inline_bytes = WEIR_SEASTAR_INLINE_BYTES;

static _Alignas(64) struct seastar_kernel_memory nic_memory;
static struct message* receiving[UINT16_MAX + 1];
static uint32_t submitted;
static uint32_t events_taken;
static uint32_t requests_done;

static void wait_until_fewer_than(uint32_t commands) {
  const volatile uint32_t* taken = &nic_memory.commands_taken;
  if (submitted - *taken < commands) return;
  while (submitted - read_and_reserve(taken) >= commands) wait_for_write();
}

static void nic_submit(struct seastar_command command) {
  wait_until_fewer_than(SEASTAR_KERNEL_SLOTS);
  volatile uint64_t* slot = (volatile uint64_t*)&MAILBOX->slots[submitted % SEASTAR_KERNEL_SLOTS];
  command.serial = ++submitted;
  uint64_t words[sizeof command / 8];
  _Static_assert(sizeof words == sizeof command, "the serial is in the last store");
  memcpy(words, &command, sizeof words);
  __asm__ volatile("" : : : "memory");
  for (size_t i = 0; i < sizeof command / 8; ++i) slot[i] = words[i];
}

static void take_event(const struct seastar_event* event) {
  const bool is_ok = event->status == SEASTAR_OK;
  if (event->kind == SEASTAR_DONE) ++requests_done;
  if (event->kind == SEASTAR_NODE_LOST) driver_lose_node(event->pending);
  if (event->kind == SEASTAR_ARRIVED)
    driver_arrived((const struct portals_header*)&event->packet, event->node, event->length, event->pending);
  if (event->kind == SEASTAR_DEPOSITED) driver_deposited(receiving[event->pending], is_ok);
  if (event->kind == SEASTAR_SENT) driver_sent(event->pending, is_ok);
}

// The real kernel took an interrupt even when it was idle.
void transport_serve(bool was_interrupted) {
  (void)was_interrupted;
  (void)WEIR_REGISTER(WEIR_SEASTAR_HOST_BASE, WEIR_SEASTAR_HOST_CLAIM);
  for (;;) {
    const struct seastar_event* event = &nic_memory.events[events_taken % SEASTAR_EVENTS];
    if (*(const volatile uint32_t*)&event->serial != events_taken + 1) return;
    __asm__ volatile("" : : : "memory");
    take_event(event);
    if (++events_taken % (SEASTAR_EVENTS / 4) == 0) MAILBOX->events_taken = events_taken;
  }
}

// For a command that DONE answers.
static void request(struct seastar_command command) {
  const uint32_t before = requests_done;
  nic_submit(command);
  while (requests_done == before) driver_wait();
}

void transport_boot(void) {
  nic_submit((struct seastar_command){.kind = SEASTAR_BOOT,
                                      .boot = {.memory = address_of(&nic_memory), .processes = job->count}});
}

struct portals_header* transport_packet(uint16_t slot) { return (struct portals_header*)&nic_memory.packets[slot]; }

static struct seastar_buffer for_firmware(struct buffer buffer) {
  return (struct seastar_buffer){buffer.address, buffer.length, buffer.pieces};
}

bool transport_send(uint16_t slot, const struct portals_transfer* transfer, struct buffer payload) {
  nic_submit((struct seastar_command){.kind = SEASTAR_SEND,
                                      .pending = slot,
                                      .send = {.buffer = for_firmware(payload),
                                               .node = transfer->nid,
                                               .inline_bytes = (uint16_t)(transfer->length - payload.length),
                                               .operation = transfer->header.operation}});
  return false;
}

void transport_deposit(uint32_t arrival, struct message* message, struct buffer place) {
  receiving[arrival] = message;
  nic_submit(
      (struct seastar_command){.kind = SEASTAR_DEPOSIT, .pending = (uint16_t)arrival, .deposit = for_firmware(place)});
}

uint32_t transport_open(const struct portals_process* client, uint32_t replies) {
  const uint16_t mailbox = client->identity.pid + 1;
  request((struct seastar_command){.kind = SEASTAR_OPEN, .pending = mailbox, .open = {address_of(client), replies}});
  return WEIR_SEASTAR_SCRATCH_BASE + SEASTAR_MAILBOX_OFFSET(mailbox);
}

void transport_close(struct process* process) {
  request((struct seastar_command){.kind = SEASTAR_CLOSE, .pending = (uint16_t)(index_of(process) + 1)});
}

// The run may end with this, so what the node has sent must have arrived first.
void transport_finish(void) {
  while (driver_is_busy()) driver_wait();
  request((struct seastar_command){.kind = SEASTAR_REPORT});
}
