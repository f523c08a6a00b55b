// What the launcher leaves in a host's memory for the lightweight kernel and its processes.
//
// A process is a static Linux program. Its virtual addresses from `start` to `end` are one range of physical memory, so
// a device needs only one addition to find a buffer.
#pragma once

#include <stdint.h>

#define WEIR_MOST_PROCESSES 64
#define WEIR_MOST_NIC_PROCESSES 4
#define WEIR_MOST_CORES 64
#define WEIR_MOST_SEGMENTS 8
#define WEIR_DOORBELLS 16

#define WEIR_KERNEL_IMAGE_BYTES 0x200000
#define WEIR_PAGE_BYTES 0x1000
#define WEIR_LARGE_PAGE_BYTES 0x200000

// Virtual addresses. Below the lowest at which Linux lets a program start, a process has two pages that are not its
// own. The first lies in the same sets of a first-level cache as its physical page, which is faster to simulate.
#define WEIR_PUBLIC_PAGE 0x8000  // struct weir_public_page
#define WEIR_MAILBOX_PAGE 0xf000
#define WEIR_LOWEST_ADDRESS 0x10000

// The entry of the auxiliary vector that gives the address of a process's struct weir_process.
#define WEIR_AT_PROCESS 0x5745

// At the top of a process's stack.
struct weir_process {
  uint64_t clock_hertz;
  uint64_t start;
  uint64_t writable;  // where its data starts
  uint64_t end;
  uint64_t to_physical;  // added to a virtual address
  uint32_t rank;
  uint32_t ranks;
  uint32_t ranks_per_node;  // rank r is process r % ranks_per_node of node r / ranks_per_node
  uint32_t nodes;           // in the machine, which may have more than the job
  uint16_t extent[3];       // of the machine; x varies fastest in a node's number. They are 0 unless it is a mesh
  uint16_t wraps;           // bit d: dimension d is a torus
  uint16_t uid;
  uint16_t jid;
  uint32_t boots;  // 0, and one more after each reboot of the node
  uint32_t nic_mode;
  uint32_t options;          // the firmware's; see seastar.h
  uint32_t doorbell;         // a word that it can read, and that is written after each of its events
  uint16_t node_id;          // among all the nodes of the system
  uint16_t mtu;              // 0 on a node that has no channel adapter
  uint32_t waits_in_kernel;  // It shares a core, or its kernel polls the adapter.
};

// The one page of kernel memory that processes can read.
struct weir_public_page {
  volatile uint32_t doorbells[WEIR_DOORBELLS];
  uint32_t signal_return[2];  // code
};

// A signal's handler returns there, with the thread's earlier registers this far above its stack pointer.
#define WEIR_SIGNAL_RETURN (WEIR_PUBLIC_PAGE + sizeof(uint32_t) * WEIR_DOORBELLS)
#define WEIR_SIGNAL_REGISTERS 304

// A process as the kernel and the launcher know it.
struct weir_task {
  struct weir_process process;
  uint64_t record;  // where the process has its own copy of that
  uint64_t stack_pointer;
  volatile uint32_t in_barrier;  // the launcher sets and clears it
};

enum weir_thread_state { WEIR_THREAD_READY, WEIR_THREAD_RUNNING, WEIR_THREAD_WAITING, WEIR_THREAD_EXITED };

// The part of a thread that the launcher reads for its reports.
struct weir_thread {
  uint64_t registers[32];  // with the PC in place of x0
  uint64_t fault_cause;    // mcause and mtval of its last fault
  uint64_t fault_value;
  uint32_t next;  // the address of the node's next thread, or 0
  uint16_t state;
  uint16_t core;    // where it runs, or last ran
  uint32_t task;    // the index of its process
  uint32_t number;  // from 0, in the order in which its process made them
};

// A part of a program that is in memory at the start. `rights` are those of mmap().
struct weir_segment {
  uint64_t start;
  uint64_t end;
  uint64_t rights;
};

// From this number on, the job's nodes have consecutive IDs.
struct weir_node_run {
  uint16_t number;
  uint16_t id;
};

// The kernel's boot record, which follows its public page.
struct weir_job {
  uint64_t clock_hertz;
  uint64_t timer_hertz;
  uint64_t slice_cycles;
  uint32_t public_page;
  uint32_t memory;  // for the kernel to use, up to `memory_end`
  uint32_t memory_end;
  uint32_t interface_bytes;  // of it, for each process's Portals state in host mode
  uint32_t count;
  uint32_t cores;
  uint32_t has_network;
  uint32_t runs;  // the address of an array of struct weir_node_run, in order
  uint32_t run_count;
  uint32_t node;  // its number in the job

  // What the node's processes have in common.
  uint64_t entry;
  uint64_t constants_to_physical;  // leads to a copy of all below `writable`, which their page tables share
  uint64_t heap;
  uint64_t stack_limit;
  uint64_t segment_count;
  struct weir_segment segments[WEIR_MOST_SEGMENTS];  // in order. The last two are the stack's guard and the stack

  // The kernel keeps these for the launcher. Each is the address of a struct weir_thread, or 0.
  uint32_t first_thread;
  uint32_t last_run[WEIR_MOST_CORES];
#ifndef __cplusplus
  struct weir_task tasks[];
#endif
};

// A system call about files, the console or random numbers, which the launcher serves as Linux would.
struct weir_forwarded_call {
  uint64_t number;
  uint64_t arguments[6];
  int64_t result;  // as from Linux, or WEIR_CALL_LATER
  uint64_t task;
};

// The call must wait for another process, so the kernel is to make it again.
#define WEIR_CALL_LATER (-4096)

// The launcher stands outside the machine, and uses no network. Each register is written, about the core's last thread.
#define WEIR_LAUNCHER_BASE 0x03007000

enum weir_launcher_register {
  WEIR_LAUNCHER_EXIT = 0x00,     // its process's exit code
  WEIR_LAUNCHER_FAULT = 0x04,    // its last fault ends the run
  WEIR_LAUNCHER_BARRIER = 0x08,  // its process arrives. When all ranks have, their doorbells ring
  WEIR_LAUNCHER_OUT_OF_MEMORY = 0x0c,
  WEIR_LAUNCHER_FORWARD = 0x10,       // the address of a struct weir_forwarded_call
  WEIR_LAUNCHER_MISSING_CALL = 0x14,  // the number of a system call that has given ENOSYS
  WEIR_LAUNCHER_LEAVE = 0x18,         // no other rank will wait for its process
};
