// Host mode: the Portals core runs here, and the firmware only moves what it is told to.
#include <portals3.h>
#include <string.h>

#include "../runtime/services.h"
#include "nic.h"

struct message {
  struct portals_transfer transfer;
  struct portals_interface* ni;
  struct message* next;  // among the free ones, or those that wait to be sent
  union {
    struct portals_piece pieces[PORTALS_IOVECS];  // the DMA commands for a scattered buffer
    uint8_t swapped[PORTALS_SWAP_BYTES];
  };
};

static struct message* free_messages;
static struct message* first_waiting;
static struct message* last_waiting;
static struct message* sending[SEASTAR_KERNEL_SENDS];
static uint16_t free_sends[SEASTAR_KERNEL_SENDS];
static uint16_t free_send_count;
static uint16_t sends_used;
static struct message* receiving[UINT16_MAX + 1];

// ---- What the core needs

void portals_write_words(uint32_t address, const uint32_t* words, unsigned count) {
  if (count == sizeof(struct portals_event) / 4 && address % 8 == 0 && (uintptr_t)words % 8 == 0) {
    memcpy(__builtin_assume_aligned((void*)(uintptr_t)address, 8), __builtin_assume_aligned(words, 8),
           sizeof(struct portals_event));
    return;
  }
  for (unsigned i = 0; i < count; ++i) ((volatile uint32_t*)(uintptr_t)address)[i] = words[i];
}

void portals_write_bytes(uint32_t address, const void* data, uint32_t length) {
  memcpy((void*)(uintptr_t)address, data, length);
}

void portals_read_bytes(uint32_t address, void* data, uint32_t length) {
  memcpy(data, (const void*)(uintptr_t)address, length);
}

uint32_t portals_swap_buffer(const struct portals_transfer* transfer) {
  return address_of(((const struct message*)transfer)->swapped);
}

// ---- Messages

static struct message* take_message(void) {
  struct message* message = free_messages;
  if (message != NULL) {
    free_messages = message->next;
    return message;
  }
  message = allocate(sizeof *message);
  while (message == NULL) LAUNCHER(OUT_OF_MEMORY) = 1;
  return message;
}

static void free_message(struct message* message) {
  message->next = free_messages;
  free_messages = message;
}

static struct seastar_buffer buffer_of(struct message* message) {
  const struct portals_transfer* transfer = &message->transfer;
  if (!transfer->scattered) return (struct seastar_buffer){transfer->address, transfer->length, 0};
  return (struct seastar_buffer){address_of(message->pieces), transfer->length,
                                 portals_pieces(message->ni, transfer, message->pieces)};
}

// For a payload that travels in the header's packet.
static void copy_payload(const struct message* message, uint8_t* payload, bool arrives) {
  struct portals_piece pieces[PORTALS_IOVECS];
  const unsigned count = portals_pieces(message->ni, &message->transfer, pieces);
  for (unsigned i = 0; i < count; payload += pieces[i++].length) {
    void* memory = (void*)(uintptr_t)pieces[i].address;
    memcpy(arrives ? memory : payload, arrives ? payload : memory, pieces[i].length);
  }
}

static bool has_free_send(void) { return free_send_count != 0 || sends_used < SEASTAR_KERNEL_SENDS; }

static void start_send(struct message* message) {
  const struct portals_transfer* transfer = &message->transfer;
  const uint16_t pending = free_send_count != 0 ? free_sends[--free_send_count] : sends_used++;
  struct seastar_packet* packet = &nic_memory.packets[pending];
  sending[pending] = message;
  memcpy(packet->header, &transfer->header, sizeof packet->header);
  struct seastar_command command = {.kind = SEASTAR_SEND, .pending = pending, .send.node = transfer->nid};
  command.send.operation = transfer->header.operation;
  if (transfer->length <= sizeof packet->payload) {
    command.send.inline_bytes = (uint16_t)transfer->length;
    copy_payload(message, packet->payload, false);
  } else {
    command.send.buffer = buffer_of(message);
  }
  nic_submit(command);
}

// It never waits for the NIC to finish a send, since an arrival must not.
static void send(struct message* message) {
  if (has_free_send()) {
    start_send(message);
    return;
  }
  message->next = NULL;
  *(first_waiting == NULL ? &first_waiting : &last_waiting->next) = message;
  last_waiting = message;
}

bool driver_is_busy(void) { return first_waiting != NULL; }

static void sent(const struct seastar_event* event) {
  struct message* message = sending[event->pending];
  portals_sent(message->ni, &message->transfer, event->status == SEASTAR_OK);
  free_message(message);
  free_sends[free_send_count++] = event->pending;
  if (first_waiting == NULL) return;
  message = first_waiting;
  first_waiting = message->next;
  start_send(message);
}

static void deposited(struct message* message, const struct seastar_event* event) {
  portals_deposited(message->ni, &message->transfer, event->status == SEASTAR_OK) ? send(message)
                                                                                  : free_message(message);
}

static void arrived(const struct seastar_event* event) {
  struct message* message = take_message();
  struct portals_header* header = &message->transfer.header;
  memcpy(header, event->packet.header, sizeof *header);
  header->source.nid = event->node;
  message->ni = header->pid < job->count ? processes[header->pid].ni : NULL;
  portals_match(message->ni, &message->transfer);
  if (event->length <= sizeof event->packet.payload) {
    copy_payload(message, (uint8_t*)event->packet.payload, true);
    deposited(message, event);
    return;
  }
  receiving[event->pending] = message;
  nic_submit(
      (struct seastar_command){.kind = SEASTAR_DEPOSIT, .pending = event->pending, .deposit = buffer_of(message)});
}

static void lose_node(uint16_t node) {
  for (uint32_t i = 0; i < job->count; ++i) {
    if (processes[i].ni != NULL) portals_node_lost(processes[i].ni, node);
  }
}

void driver_event(const struct seastar_event* event) {
  if (event->kind == SEASTAR_NODE_LOST) lose_node(event->pending);
  if (event->kind == SEASTAR_ARRIVED) arrived(event);
  if (event->kind == SEASTAR_DEPOSITED) deposited(receiving[event->pending], event);
  if (event->kind == SEASTAR_SENT) sent(event);
}

static bool must_wait(const struct portals_command* command) {
  if (command->code < PORTALS_PUT) return false;
  return !has_free_send() ||
         (portals_must_wait(current->ni, command) && current->task->process.options & WEIR_SEASTAR_FLOW_CONTROL);
}

// The system call. Nothing else runs on the core meanwhile, but the NIC may be depositing over the command.
uint64_t driver_command(const struct portals_command* given, struct portals_result* result) {
  if (current->ni == NULL) return PTL_NI_INVALID;
  if ((uintptr_t)given % 8 != 0 || !owns(current, (uintptr_t)given, sizeof *given, false) ||
      (uintptr_t)result % 4 != 0 || !owns(current, (uintptr_t)result, sizeof *result, true)) {
    return PTL_SEGV;
  }
  const struct portals_command command = *given;
  while (must_wait(&command)) nic_wait();
  struct message* message = take_message();
  message->ni = current->ni;
  portals_execute(message->ni, &command, result, &message->transfer) ? start_send(message) : free_message(message);
  return result->status;
}
