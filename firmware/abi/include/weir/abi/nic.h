// The registers of a NIC's protocol CPU, at WEIR_NIC_BASE. No other core reaches them.
//
// The firmware moves every packet. Its addresses for DMA are those of the packet memory, which is a part of the SRAM.
// A command to a DMA engine stalls while that engine is busy, and its transfer starts once earlier ones are done with
// that MTU of the packet memory. So the firmware need not wait between one engine and the next.
#pragma once

#include <weir/abi/adapter.h>

#define WEIR_NIC_MAX_CPUS 32  // to which firmware can dispatch

// Each source has an input for each lane, numbered 4 * source + lane, which holds one whole packet.
enum weir_nic_source { WEIR_NIC_FROM_WIRE, WEIR_NIC_FROM_HANDLERS, WEIR_NIC_FROM_SELF };
enum weir_nic_lane { WEIR_NIC_CONTROL_LANE, WEIR_NIC_PLAIN_LANE, WEIR_NIC_INVOKE_LANE, WEIR_NIC_STREAM_LANE };
#define WEIR_NIC_INPUTS 12

// The bits of WEIR_NIC_EVENTS.
enum weir_nic_event {
  WEIR_NIC_INPUTS_FULL = 0xfff,   // a bit for each input
  WEIR_NIC_POSTED = 1 << 12,      // the host has posted work
  WEIR_NIC_LOADED = 1 << 13,      // the kernel has loaded the handlers
  WEIR_NIC_WIRE_ROOM = 1 << 16,   // shifted by a lane: a packet can go out
  WEIR_NIC_SELF_ROOM = 1 << 20,   // likewise, for a packet to this node
  WEIR_NIC_ONE_RETURN = 1 << 24,  // the top byte counts the handlers that have returned
};

enum weir_nic_register {
  // Read. A change in the first ends a `wrs` that waits on it.
  WEIR_NIC_EVENTS = 0x00,
  WEIR_NIC_NODE = 0x04,
  WEIR_NIC_MTU = 0x08,
  WEIR_NIC_CPUS = 0x0c,  // application cores
  WEIR_NIC_PACKET_MEMORY = 0x10,
  WEIR_NIC_PACKET_MEMORY_BYTES = 0x14,

  // Read. The oldest work that the host has posted: the first seven words of its struct weir_work, and then the
  // address of that, whose reading takes it off the queue.
  WEIR_NIC_WORK = 0x20,
  WEIR_NIC_WORK_TAKE = 0x3c,

  // The selected packet. Each of the last three commands empties its input.
  WEIR_NIC_SELECT = 0x40,      // write: an input that is full
  WEIR_NIC_FIRST_WORD = 0x44,  // read: of its payload
  WEIR_NIC_HEADER = 0x50,      // read: four words
  WEIR_NIC_RECEIVE = 0x60,     // write: an address, at which the receive engine stores its payload
  WEIR_NIC_RELAY = 0x64,       // write: the send engine sends it as it is
  WEIR_NIC_PASS = 0x68,        // write: gives a stream's ask or credit to the active side, which keeps their accounts

  // Write. The send engine takes four words of header, and then the payload's address.
  WEIR_NIC_SEND_HEADER = 0x70,
  WEIR_NIC_SEND = 0x80,

  // The host engine. The checksum unit sums all that it moves.
  WEIR_NIC_HOST_ADDRESS = 0x90,  // write
  WEIR_NIC_HOST_LENGTH = 0x94,   // write: at most the MTU
  WEIR_NIC_FROM_HOST = 0x98,     // write: an address in the packet memory
  WEIR_NIC_TO_HOST = 0x9c,       // write: likewise
  WEIR_NIC_CHECKSUM = 0xa0,      // read: that of the last transfer, as in an outcome; stalls until that is done
  WEIR_NIC_OUTCOME = 0xa4,       // write: the three words of a struct weir_work_outcome
  WEIR_NIC_COMPLETE = 0xb0,      // write: a descriptor, which gets that outcome after all earlier transfers

  // Starting the selected invocation.
  WEIR_NIC_HANDLER_ID = 0xc0,  // write
  WEIR_NIC_HANDLER_PC = 0xc4,  // read: where the kernel has loaded that handler, or 0
  WEIR_NIC_ROOM = 0xc8,        // read: a bit for each CPU whose ATB has room for it; 0 while too few buffers are free
  WEIR_NIC_START = 0xcc,       // write: lets the CPUs see what was put in their work queues, and empties the input

  // Storing the selected packet of a stream.
  WEIR_NIC_READERS = 0xd0,     // read: counts it as come, and gives a bit for each CPU that still wants it
  WEIR_NIC_NEW_BUFFER = 0xd4,  // read: a data buffer, for a packet that starts at a multiple of the MTU
  WEIR_NIC_FILL = 0xd8,        // write: the receive engine stores it where the ATBs map it, and empties the input

  // A word for each CPU.
  WEIR_NIC_LOAD = 0x100,        // read: the runs that it has been given and that have not returned
  WEIR_NIC_WORK_QUEUE = 0x180,  // write: a PC, at which it is to run the selected invocation
  WEIR_NIC_ATB = 0x200,         // write: the new buffer, which its ATB is to map at the selected packet's address
};
