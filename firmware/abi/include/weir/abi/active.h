// The registers of an active side. Each CPU has its own view of both pages.
#pragma once

#include <stdint.h>

#include <weir/abi/packet.h>

// A data buffer has a valid bit for each line of this size.
#define WEIR_BUFFER_LINE 32

// At WEIR_TEAM_BASE. They are zero when a team starts.
#define WEIR_TEAM_BYTES 64

// At WEIR_HANDLER_BASE. Every invocation has its own copy, so a switch between handlers disturbs none of them.
enum weir_handler_register {
  // Read.
  WEIR_HANDLER_MTU = 0x00,
  WEIR_HANDLER_WINDOW = 0x04,  // the buffers that a stream holds at most
  WEIR_HANDLER_NODE = 0x08,
  WEIR_HANDLER_CPU = 0x0c,
  WEIR_HANDLER_CPUS = 0x10,
  WEIR_HANDLER_RANK = 0x14,  // in its team
  WEIR_HANDLER_TEAM_SIZE = 0x18,
  WEIR_HANDLER_SCRATCHPAD_BYTES = 0x1c,
  WEIR_HANDLER_INVOKED_BY = 0x20,  // four words: the header that started the handler

  // Write. Frees the stream's buffers that lie wholly below this address.
  WEIR_HANDLER_RELEASE = 0x30,
  // Write. Stalls until this many bytes of the stream have come, or all that it has.
  WEIR_HANDLER_AWAIT = 0x34,

  // Write. The send unit takes a header, in four words, and the payload's address in a data buffer. Writing the
  // header's second word, with the length and kind, sends the packet: it stalls while the way out is full.
  WEIR_HANDLER_SEND_HEADER = 0x40,
  WEIR_HANDLER_SEND_FROM = 0x50,

  // Read and write. Where the message is bound: a node, and in the upper half a queue. After an invocation that is
  // not a packet, they are the invoker's.
  WEIR_HANDLER_BOUND_FOR = 0x54,
  // Write: a length, and in the upper half WEIR_KIND_MESSAGE or WEIR_KIND_MESSAGE_END. Sends from SEND_FROM to there.
  WEIR_HANDLER_FORWARD = 0x58,
  // Write: a length. Forwards so much of the message, from its start, as a WEIR_KIND_MESSAGE_END.
  WEIR_HANDLER_FORWARD_MESSAGE = 0x5c,

  WEIR_HANDLER_STREAM_NAME = 0x60,       // read: two words, the low one first
  WEIR_HANDLER_MOST_INVOCATIONS = 0x68,  // read

  // Read. Ends the current invocation, if there is one, and waits for the next. If that is a new one of the same
  // handler,
  // it becomes current in the same context, and this is the length of its message. Otherwise this is WEIR_NEXT_NONE,
  // and the CPU gets no interrupt until it has read WEIR_DISPATCH_NEXT.
  WEIR_HANDLER_AGAIN = 0x6c,

  // Write: three words, for the registers below that name them.
  WEIR_HANDLER_OPERANDS = 0x70,

  WEIR_HANDLER_PORTS = 0x80,      // read: how many have links
  WEIR_HANDLER_NEIGHBOUR = 0x84,  // read: the node at the port in operand 0
  WEIR_HANDLER_INGRESS = 0x88,    // read
  WEIR_HANDLER_EGRESS = 0x8c,     // write: the port by which to forward
  WEIR_HANDLER_MARKS = 0x90,      // read and write: WEIR_DATAGRAM and WEIR_CONGESTED, for what it sends
  WEIR_HANDLER_OFFSET = 0x94,     // read: of this packet in its message; in a completion handler, the message's length
  WEIR_HANDLER_IS_LAST = 0x98,    // read: 1 unless more of the message follows

  WEIR_HANDLER_NOW = 0xa0,  // read: two words of nanoseconds. Reading the low one fixes the high one.
  // Write: a handler's ID and a weir_timer_command. Operand 0 is the key, and the other two are nanoseconds.
  WEIR_HANDLER_TIMER = 0xa8,
  WEIR_HANDLER_TIMER_WAS_SET = 0xac,  // read: 1 if that command found the timer running

  WEIR_HANDLER_KEEP = 0xb0,          // read: keeps the message's buffer and gives its address, or 0
  WEIR_HANDLER_DISCARD = 0xb4,       // write: such an address
  WEIR_HANDLER_KEPT_LENGTH = 0xb8,   // read: of the buffer in operand 0
  WEIR_HANDLER_FORWARD_KEPT = 0xbc,  // write: a length. Sends from SEND_FROM to where that buffer's message was bound.
  WEIR_HANDLER_MOST_KEPT = 0xc0,     // read

  // Write: any word, which names a semaphore. It starts at zero, and those that wait for it give up their CPUs.
  WEIR_HANDLER_SEMAPHORE_WAIT = 0xc4,
  WEIR_HANDLER_SEMAPHORE_POST = 0xc8,

  // On a NIC. Operand 0 is a region of the host's memory, and operand 1 an offset in it.
  WEIR_HANDLER_HOST_BYTES = 0xd0,  // read: the region's size, or 0
  WEIR_HANDLER_HOST_WRITE = 0xd4,  // write: a length, to move from SEND_FROM
  WEIR_HANDLER_HOST_READ = 0xd8,   // write: a length, to move into the send buffer
};

enum weir_timer_command { WEIR_TIMER_CANCEL = 0x000, WEIR_TIMER_ONCE = 0x100, WEIR_TIMER_REPEAT = 0x200 };

// At WEIR_DISPATCH_BASE, for the kernel. The CPU's external interrupt is high when it should read WEIR_DISPATCH_NEXT.
enum weir_dispatch_register {
  // Read. Puts the current invocation aside and makes the next one current: its context with the flags below.
  // A context is the number of a stack and a frame, which an invocation has from its first turn on.
  WEIR_DISPATCH_NEXT = 0x00,
  WEIR_DISPATCH_ENTRY = 0x04,         // read: the jump table's entry for the current invocation
  WEIR_DISPATCH_HANDLER = 0x08,       // read: its handler ID
  WEIR_DISPATCH_SEND_DIRTY = 0x0c,    // read: 1 if the CPU's send buffer holds bytes that are not sent yet
  WEIR_DISPATCH_FINISH = 0x10,        // write: ends the current invocation and frees all that it holds
  WEIR_DISPATCH_TABLE_ID = 0x14,      // write: a handler ID
  WEIR_DISPATCH_TABLE_PC = 0x18,      // write: that handler's entry in the jump table
  WEIR_DISPATCH_ENABLE = 0x1c,        // write: the table is complete; invocations wait until then
  WEIR_DISPATCH_RESUME = 0x20,        // write: the kernel has restored the current invocation, whose slice starts now
  WEIR_DISPATCH_ACCESS_FAULT = 0x24,  // write: its stack pointer, after a load or store that trapped; for the checkers
  WEIR_DISPATCH_LENGTH = 0x28,        // read: the length of its message
  // Write, before ENABLE: a function to run as the handler in TABLE_ID. After ENABLE the active side invokes these on
  // CPU 0, each when the last has returned, and only then takes invocations from the network. For an image that is
  // loaded later, the kernel writes both again.
  WEIR_DISPATCH_STARTUP = 0x2c,
  WEIR_DISPATCH_SIBLINGS = 0x30,  // read: the words of a struct weir_runs, for the sender of the current invocation
};

#define WEIR_NEXT_NONE 0xffffffffU
#define WEIR_NEXT_FRESH 0x10000U  // it has not run yet

// The kernel's own handler. Its argument is a handler's name, and it replies with a struct weir_lookup_reply.
// It also loads images; see boot.h.
#define WEIR_LOOKUP_HANDLER 0
#define WEIR_LOOKUP_QUEUE 0xffff  // for that reply. A node asks for one name at a time.
// An image's start-up functions run as this handler plus the image's number. No packet can name it.
#define WEIR_STARTUP_HANDLER WEIR_MAX_HANDLERS
#define WEIR_MAX_IMAGES 64
#define WEIR_HANDLER_NAME_BYTES 60  // with the final zero

// The other runs here that one node has invoked.
struct weir_runs {
  uint32_t count;
  // If all wait for data: the newest of their streams that lacks bytes which nobody has asked to send. Else zeros.
  uint32_t stream;  // the low word of its name
  uint32_t gap_begin;
  uint32_t gap_end;
};

struct weir_lookup_reply {
  int32_t handler;  // negative if there is none
  uint32_t cpus;
};
