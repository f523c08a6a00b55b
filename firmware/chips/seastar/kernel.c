// The trusted mailbox. It opens and closes the others, and carries all the messages of host mode.
#include "firmware.h"

#define IN_KERNEL(member) (kernel_memory + offsetof(struct seastar_kernel_memory, member))
#define MAILBOX ((volatile struct seastar_kernel_mailbox*)mailbox_at(0))

_Static_assert(sizeof(struct seastar_kernel_mailbox) <= SEASTAR_MAILBOX_BYTES, "it fits its page");

uint32_t kernel_memory;
uint32_t kernel_sends_touched;

static uint32_t commands_taken;
static uint32_t events_posted;
static uint32_t closing;  // mailboxes
static enum { RUNNING, REPORT_DUE, REPORTED } phase;

bool kernel_has_room(uint32_t events) { return events_posted - MAILBOX->events_taken <= SEASTAR_EVENTS - events; }

// Writes the event from its byte `from` on.
static void post_event(struct seastar_event* event, uint32_t from, enum weir_seastar_interrupt cause) {
  const uint32_t slot = IN_KERNEL(events) + events_posted % SEASTAR_EVENTS * sizeof *event;
  event->serial = ++events_posted;
  write_host(slot + from, (const char*)event + from, sizeof *event - from);
  CHIP(INTERRUPT) = cause;
}

static void post_end(enum seastar_event_kind kind, uint32_t pending, uint32_t status,
                     enum weir_seastar_interrupt cause) {
  struct seastar_event event;
  event.pending = (uint16_t)pending;
  event.kind = kind;
  event.status = (uint16_t)status;
  post_event(&event, offsetof(struct seastar_event, pending), cause);
}

static void post_done(uint32_t mailbox, bool is_good) {
  post_end(SEASTAR_DONE, mailbox, is_good ? SEASTAR_OK : SEASTAR_BAD_COMMAND, WEIR_SEASTAR_INTERRUPT_OTHER);
}

uint32_t kernel_take_message(const struct weir_seastar_header* arrival) {
  if (phase != RUNNING) return transfer_turn_away(arrival);
  if (label_kind(arrival->label) == OFFER) return VERDICT(NACK_OFFER);
  struct seastar_event event;
  event.pending = 0;
  if (arrival->stream != WEIR_SEASTAR_NO_BODY) {
    struct pending* receive = pending_take(0);
    if (receive == NULL) return VERDICT(NACK);
    receive->client = NULL;
    receive->ticket = arrival->stream;
    event.pending = receive->index;
  }
  responses_owed += portals_gets_answer(arrival->bytes[offsetof(struct portals_header, operation)]);
  event.packet = *(const struct seastar_packet*)arrival->bytes;
  event.length = arrival->header_bytes - WEIR_SEASTAR_HEADER_BYTES + arrival->body_bytes;
  event.node = arrival->source;
  event.kind = SEASTAR_ARRIVED;
  event.status = SEASTAR_OK;
  post_event(&event, 0, WEIR_SEASTAR_INTERRUPT_RECEIVE);
  return VERDICT(ACK);
}

void kernel_received(struct pending* receive, enum seastar_status status) {
  post_end(SEASTAR_DEPOSITED, receive->index, status, WEIR_SEASTAR_INTERRUPT_RECEIVE);
  pending_free(receive);
}

void kernel_sent(struct pending* send) {
  post_end(SEASTAR_SENT, send->index - POOL_PENDINGS, send->status, WEIR_SEASTAR_INTERRUPT_SEND);
}

void kernel_lose_node(uint16_t node) {
  if (!HAS_OPTION(NIC_MODE)) post_end(SEASTAR_NODE_LOST, node, SEASTAR_OK, WEIR_SEASTAR_INTERRUPT_OTHER);
}

static void start_send(const struct seastar_command* command) {
  struct pending* send = &pendings[POOL_PENDINGS + command->pending];
  if (command->pending >= SEASTAR_KERNEL_SENDS || send->state != IDLE || command->send.node >= boot.nodes)
    weir_fail("SeaStar firmware: the kernel's SEND names a pending structure or a node that it cannot use");
  if (command->pending >= kernel_sends_touched) kernel_sends_touched = command->pending + 1U;
  send->index = POOL_PENDINGS + command->pending;
  send->transfer.nid = command->send.node;
  send->header = IN_KERNEL(packets) + command->pending * sizeof(struct seastar_packet);
  send->header_bytes = (uint8_t)(WEIR_SEASTAR_HEADER_BYTES + command->send.inline_bytes);
  send->buffer = command->send.inline_bytes == 0 ? command->send.buffer : (struct seastar_buffer){0};
  send_classify(send, command->send.operation);
  send_start(send);
}

static void start_deposit(const struct seastar_command* command) {
  if (command->pending >= pendings_touched) weir_fail("SeaStar firmware: the kernel's DEPOSIT names no message");
  struct pending* receive = &pendings[command->pending];
  receive->buffer = command->deposit;
  receive_body(receive->ticket, receive);
}

static void manage(const struct seastar_command* command) {
  if (command->kind == SEASTAR_BOOT) {
    kernel_memory = command->boot.memory;
    clients_init(command->boot.processes);
  } else if (command->kind == SEASTAR_OPEN) {
    post_done(command->pending, client_open(command->pending, command->open.process, command->open.replies));
  } else if (command->kind == SEASTAR_REPORT) {
    phase = REPORT_DUE;
  } else if (command->kind == SEASTAR_CLOSE && client_close(command->pending)) {
    closing++;
  } else {
    post_done(command->pending, false);
  }
}

// CLOSE and REPORT end when the messages under way have.
static OUT_OF_LINE bool finish_commands(void) {
  if (!kernel_has_room(1)) return false;
  if (closing != 0) {
    const uint32_t mailbox = client_take_closed();
    if (mailbox == 0) return false;
    closing--;
    post_done(mailbox, true);
  } else {
    if (!send_is_quiet()) return false;
    figures_publish();
    phase = REPORTED;
    post_done(0, true);
  }
  return true;
}

static OUT_OF_LINE bool take_command(const struct seastar_command* command) {
  if (command->kind == SEASTAR_SEND) {
    start_send(command);
  } else if (command->kind == SEASTAR_DEPOSIT) {
    start_deposit(command);
  } else if (kernel_has_room(1)) {
    manage(command);
  } else {
    return false;
  }
  if (++commands_taken % (SEASTAR_KERNEL_SLOTS / 4) == 0)
    write_host(IN_KERNEL(commands_taken), &commands_taken, sizeof commands_taken);
  return true;
}

bool kernel_serve(void) {
  const volatile struct seastar_command* slot = &MAILBOX->slots[commands_taken % SEASTAR_KERNEL_SLOTS];
  if (slot->serial != commands_taken + 1) return (closing != 0 || phase == REPORT_DUE) && finish_commands();
  atomic_signal_fence(memory_order_acquire);
  return take_command((const struct seastar_command*)slot);
}
