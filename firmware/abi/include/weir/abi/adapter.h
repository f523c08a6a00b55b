// The host channel adapter. A program posts a descriptor by writing its address to the doorbell, and the adapter
// writes the outcome back into it.
#pragma once

#include <weir/abi/packet.h>

enum weir_adapter_register {
  WEIR_ADAPTER_DOORBELL = 0x00,     // write
  WEIR_ADAPTER_ACKNOWLEDGE = 0x04,  // write: lowers the interrupt, which each completion raises
  WEIR_ADAPTER_MTU = 0x08,          // read
  WEIR_ADAPTER_MASK = 0x0c,         // write: 1 holds the interrupt back, and 0 lets it through again
  // Write: whether it takes messages for WEIR_ETHERNET_QUEUE, or drops them. On a Linux host it starts as 0.
  WEIR_ADAPTER_TAKE_FRAMES = 0x10,
};

enum weir_work_operation {
  WEIR_WORK_SEND = 1,
  WEIR_WORK_RECEIVE,
  // `buffer` is the descriptor of a receive, and `header` is as in that. If no message has met it, it is completed
  // first.
  WEIR_WORK_CANCEL,
  // The buffer becomes region `tag` for the NIC's handlers, with the rights in `serial`. With no bytes, that is gone.
  WEIR_WORK_REGISTER,
};

#define WEIR_HOST_REGIONS 256
enum weir_rights { WEIR_MAY_READ = 1, WEIR_MAY_WRITE = 2 };

// Added to an operation whose completion is to raise no interrupt.
#define WEIR_WORK_QUIET 0x100

// MPI's collectives in switches have these queues, up to the kernel's.
#define WEIR_FIRST_COLLECTIVE_QUEUE 0xdf00
// The kernel of an MPI job has these queues to itself, and always has receives posted on the first.
#define WEIR_FIRST_KERNEL_QUEUE 0xff00
#define WEIR_LAST_KERNEL_QUEUE 0xfffe

enum weir_work_status {
  WEIR_WORK_PENDING = 0,
  WEIR_WORK_DONE,
  WEIR_WORK_MORE,  // the buffer is full, and the queue's next receive gets the rest of the message
  WEIR_WORK_CANCELLED,
};
// Added to the status of a receive whose datagram a switch has marked.
#define WEIR_WORK_CONGESTED 0x100

#define WEIR_ANY_NODE 0xffff

struct weir_work_outcome {
  uint32_t length;
  uint16_t source;
  uint16_t checksum;  // from a NIC: the ones' complement sum of the data, in little-endian words of 16 bits
  uint32_t status;
};

struct weir_work {
  // To send: the first packet's header; the adapter cuts the data into packets. To receive: `tag` is the queue, and
  // `source` the sender or WEIR_ANY_NODE. With WEIR_ETHERNET as its `destination`, a deadlock's report leaves it out.
  struct weir_header header;
  uint32_t operation;
  uint32_t buffer;
  uint32_t length;
  struct weir_work_outcome outcome;
};
