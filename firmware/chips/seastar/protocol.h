// The flow-control protocol on the wire. All of it is in the label of a message's envelope.
//
//   31..29  kind     28  flag     27..16  detail     15..0  sequence number
#pragma once

#include <stdbool.h>
#include <stdint.h>

// On the data channel. Requests and offers from one node are taken in order. The other two need not be, and so never
// wait behind a request, which may itself wait for them to give back a pending structure.
enum message_kind {
  REQUEST,
  OFFER,     // the header of a long put, whose payload waits for CLEAR
  RESPONSE,  // an ack, a reply or a step of a collective
  BODY,      // the payload of an offer; the detail is the ticket from CLEAR
};

// On the control channel. Each but the last answers one message, and repeats its sequence number.
enum answer_kind {
  ACK,
  FIRST_POSTBOOT_ACK,  // it is the first that this node has seen from you, so the earlier ones are lost
  CLEAR,               // an ACK of an offer that asks for the body; the detail is a ticket
  PREBOOT_ACK,         // this node has not booted, so it and all earlier ones have failed
  NACK,                // the detail is the pressure
  NACK_OUT_OF_ORDER,   // another message was dropped, and must come first
  NACK_OFFER,          // the target is in host mode, so send it whole
  NOTICE,              // has an enum notice in place of a sequence number
};

enum notice {
  BODY_IS_COMING,  // the sender lives: go on waiting. The detail is the ticket
  ARE_YOU_THERE,   // one of the next four answers it
  BUSY,            // this node has responses still to send
  OWES_NOTHING,
  STRANGER,  // this node has acknowledged nothing of yours since it booted
  UNBOOTED,
};

#define LABEL_WANTS_NO_ANSWER (1U << 28)  // of a message
#define LABEL_UNORDERED (1U << 28)        // of an answer: it is about a response or a body
#define LABEL_MOST_DETAIL 0xfff

// The first request to each node after a boot has this number, and it is left out when the numbers wrap. A receiver
// takes it whatever it was expecting.
#define RESERVED_SEQUENCE 0

static inline uint32_t make_label(uint32_t kind, uint32_t detail, uint16_t sequence) {
  return kind << 29 | detail << 16 | sequence;
}

static inline uint32_t label_kind(uint32_t label) { return label >> 29; }
static inline uint32_t label_detail(uint32_t label) { return label >> 16 & LABEL_MOST_DETAIL; }
static inline uint16_t label_sequence(uint32_t label) { return (uint16_t)label; }
static inline bool is_unordered(uint32_t message_kind) { return message_kind >= RESPONSE; }
