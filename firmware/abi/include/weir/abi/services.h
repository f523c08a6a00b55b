// What a guest asks of the simulator itself. None of it takes simulated time, and none of it is application work.
#pragma once

#include <stdint.h>

enum weir_services_register {
  WEIR_SERVICES_CALL = 0x00,         // write: the address of a struct weir_service_call
  WEIR_SERVICES_RESULT = 0x04,       // read: what the last call gave
  WEIR_SERVICES_BOOT_RECORD = 0x08,  // read: an address; see boot.h
  WEIR_SERVICES_STDOUT = 0x0c,       // write: a character
  WEIR_SERVICES_STDERR = 0x10,       // write: a character
};

enum weir_service {
  WEIR_SERVICE_EXIT = 1,     // value: the exit code
  WEIR_SERVICE_TRAP,         // value: mcause; address: mepc; length: mtval
  WEIR_SERVICE_BEGIN,        // the measured region starts
  WEIR_SERVICE_END,          // and ends
  WEIR_SERVICE_METRIC,       // adds the integer `value` to the metric `name`
  WEIR_SERVICE_METRIC_REAL,  // the same, with the bits of a double
  WEIR_SERVICE_OUTPUT,       // appends `length` bytes at `address` to the output file `name`
  WEIR_SERVICE_FIND_NODE,    // gives the ID of the node `name`, or -1
  WEIR_SERVICE_NEXT_HOP,     // gives the node that follows node `address` on the route to node `length`, or -1
  WEIR_SERVICE_ABORT,        // address: the PC of a handler that gave up; value: its exit code
  WEIR_SERVICE_REFUSE,       // the `length` bytes at `address` say what is wrong with the user's input
  // Gives the ID of switch number `value` among those that are linked to node `address`, or -1 past the last.
  WEIR_SERVICE_NEIGHBOUR,

  // These are only for Linux hosts. Their "bytes" are the `length` bytes at `address`.
  WEIR_SERVICE_PRINT,       // prints the bytes to the file descriptor `value`, which is 1 or 2
  WEIR_SERVICE_INPUT,       // gives the next byte of standard input, WEIR_INPUT_NOT_YET or WEIR_INPUT_ENDED
  WEIR_SERVICE_FILE,        // starts the output file whose path in the output folder is the bytes
  WEIR_SERVICE_FILE_DATA,   // appends the bytes to that
  WEIR_SERVICE_IMAGE_DATA,  // the bytes are those at offset `value` of a handler image's ELF file
  // The NIC is about to load that file, which is called `name`, as its image number `value`.
  WEIR_SERVICE_IMAGE,
  WEIR_SERVICE_IMAGE_PROBLEM,  // gives character `value` of the reason why it must not, or 0 past the end
  // The bytes have a line for each process, if none has run for WEIR_QUIET_SECONDS or has a timer. Else there are none.
  WEIR_SERVICE_WAITS,
};

#define WEIR_INPUT_NOT_YET 0x100
#define WEIR_INPUT_ENDED 0x101
// How long the simulator may wait for a byte of input, and the guest should before it asks again.
#define WEIR_INPUT_PATIENCE_MS 10
// On the console of a host with a script, this asks for its outputs at once. It is Ctrl-D, which has no echo.
#define WEIR_STOP_SCRIPT 4
// Longer than Linux goes on sending a TCP segment again.
#define WEIR_QUIET_SECONDS 1000
// Under Linux, a process makes a semihosting call of this number with a struct weir_service_call. Addresses are
// virtual.
#define WEIR_SEMIHOSTING_SERVICE 0x100

// Added to the ID of a switch that can run handlers.
#define WEIR_NEIGHBOUR_IS_ACTIVE 0x10000

struct weir_service_call {
  uint32_t service;
  uint32_t name;  // the address of a C string
  uint32_t address;
  uint32_t length;
  uint64_t value;
};

// At WEIR_OS_BASE. A write stalls the core for the operating system's fixed share of something.
#define WEIR_OS_DISK_REQUEST 0x00  // of that length
#define WEIR_OS_SYSTEM_CALL 0x04
#define WEIR_OS_INTERRUPT 0x08
