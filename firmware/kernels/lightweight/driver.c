// Host mode: the Portals core runs here, and the transport only moves what it is told to.
#include <portals3.h>
#include <string.h>

#include <weir/seastar/mailbox.h>

#include "../../runtime/services.h"
#include "pages.h"
#include "transport.h"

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
static struct message* sending[TRANSPORT_SLOTS];
static uint16_t free_sends[TRANSPORT_SLOTS];
static uint16_t free_send_count;
static uint16_t sends_used;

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
  if (message == NULL) return allocate(sizeof *message);
  free_messages = message->next;
  return message;
}

static void free_message(struct message* message) {
  message->next = free_messages;
  free_messages = message;
}

static struct buffer buffer_of(struct message* message) {
  const struct portals_transfer* transfer = &message->transfer;
  if (!transfer->scattered) return (struct buffer){transfer->address, transfer->length, 0};
  return (struct buffer){address_of(message->pieces), transfer->length,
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

static bool has_free_send(void) { return free_send_count != 0 || sends_used < TRANSPORT_SLOTS; }

static void end_send(uint16_t slot, bool delivered) {
  struct message* message = sending[slot];
  portals_sent(message->ni, &message->transfer, delivered);
  free_message(message);
  free_sends[free_send_count++] = slot;
}

static void start_send(struct message* message) {
  const struct portals_transfer* transfer = &message->transfer;
  const uint16_t slot = free_send_count != 0 ? free_sends[--free_send_count] : sends_used++;
  struct portals_header* packet = transport_packet(slot);
  sending[slot] = message;
  *packet = transfer->header;
  struct buffer payload = {0};
  if (transfer->length <= transport_inline_bytes) {
    copy_payload(message, (uint8_t*)(packet + 1), false);
  } else {
    payload = buffer_of(message);
  }
  if (transport_send(slot, transfer, payload)) end_send(slot, true);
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

void driver_sent(uint16_t slot, bool delivered) {
  end_send(slot, delivered);
  while (first_waiting != NULL && has_free_send()) {
    struct message* message = first_waiting;
    first_waiting = message->next;
    start_send(message);
  }
}

void driver_deposited(struct message* message, bool intact) {
  portals_deposited(message->ni, &message->transfer, intact) ? send(message) : free_message(message);
}

void driver_arrived(const struct portals_header* packet, uint16_t node, uint32_t length, uint32_t arrival) {
  struct message* message = take_message();
  struct portals_header* header = &message->transfer.header;
  *header = *packet;
  header->source.nid = node;
  message->ni = header->pid < job->count ? processes[header->pid].ni : NULL;
  portals_match(message->ni, &message->transfer);
  if (length > transport_inline_bytes) return transport_deposit(arrival, message, buffer_of(message));
  copy_payload(message, (uint8_t*)(packet + 1), true);
  driver_deposited(message, true);
}

void driver_lose_node(uint16_t node) {
  for (uint32_t i = 0; i < job->count; ++i) {
    if (processes[i].ni != NULL) portals_node_lost(processes[i].ni, node);
  }
}

void driver_wait(void) {
  const uint64_t enabled = READ_CSR(mie);
  WRITE_CSR(mie, NIC_INTERRUPT);
  __asm__ volatile("wfi" : : : "memory");
  WRITE_CSR(mie, enabled);
  transport_serve(false);
}

// ---- System calls

// The Portals core knows only physical addresses.
uint64_t driver_open(uint64_t answers_at, uint64_t replies_at) {
  const struct weir_process* map = &current->task->process;
  const void* answers = WRITABLE(struct portals_answers, answers_at);
  const void* replies = WRITABLE(struct seastar_replies, replies_at);
  if (current->ni != NULL || current->mailbox != 0 || answers == NULL || replies == NULL ||
      (answers_at | replies_at) % 8 != 0)
    return CALL_REFUSED;
  const struct portals_process client = {{(uint16_t)job->node, (uint16_t)index_of(current), map->uid, map->jid},
                                         map->nodes,
                                         (uint32_t)(map->start + map->to_physical),
                                         (uint32_t)(map->writable + map->to_physical),
                                         (uint32_t)(map->end + map->to_physical),
                                         map->doorbell - WEIR_PUBLIC_PAGE + job->public_page,
                                         address_of(answers)};
  if (map->nic_mode) {
    current->mailbox = transport_open(&client, address_of(replies));
    map_device_page(current, WEIR_MAILBOX_PAGE, current->mailbox, LINUX_PROT_READ | LINUX_PROT_WRITE);
    return WEIR_MAILBOX_PAGE;
  }
  void* arena = try_to_allocate(job->interface_bytes);
  if (arena == NULL) return CALL_REFUSED;
  current->ni = portals_open(arena, job->interface_bytes, &client);
  return 0;
}

static bool must_wait(const struct portals_command* command) {
  if (command->code < PORTALS_PUT) return false;
  return !has_free_send() ||
         (portals_must_wait(current->ni, command) && current->task->process.options & WEIR_SEASTAR_FLOW_CONTROL);
}

// Nothing else runs on the core meanwhile, but the NIC may be depositing over the command.
uint64_t driver_command(uint64_t command_at, uint64_t result_at) {
  if (current->ni == NULL) return PTL_NI_INVALID;
  const struct portals_command* given = READABLE(struct portals_command, command_at);
  struct portals_result* result = WRITABLE(struct portals_result, result_at);
  if (command_at % 8 != 0 || given == NULL || result_at % 4 != 0 || result == NULL) return PTL_SEGV;
  const struct portals_command command = *given;
  while (must_wait(&command)) driver_wait();
  struct message* message = take_message();
  message->ni = current->ni;
  portals_execute(message->ni, &command, result, &message->transfer) ? start_send(message) : free_message(message);
  return result->status;
}
