// Where a core finds things. Assembly includes this too.
#pragma once

#define WEIR_DEVICE_BYTES 0x1000

// On every core.
#define WEIR_CLINT_BASE 0x02000000
#define WEIR_CLINT_BYTES 0x10000
#define WEIR_SERVICES_BASE 0x03000000
#define WEIR_RAM_BASE 0x80000000

// On a host.
#define WEIR_ADAPTER_BASE 0x03001000
#define WEIR_OS_BASE 0x03002000

// On a core that runs handlers. They may touch everything from WEIR_HANDLER_BASE to WEIR_STREAM_END.
#define WEIR_DISPATCH_BASE 0x04000000
#define WEIR_HANDLER_BASE 0x04fff000
#define WEIR_ARGS_BASE 0x05000000
#define WEIR_SEND_BASE 0x06000000
#define WEIR_SCRATCHPAD_BASE 0x07000000
#define WEIR_TEAM_BASE 0x07800000  // the line of the scratchpad that the current invocation's team has
#define WEIR_KEPT_BASE 0x08000000  // buffers that handlers have kept, each in a slot of its own
#define WEIR_KEPT_END 0x0b000000
#define WEIR_KEPT_SLOT_BYTES 0x4000
#define WEIR_STREAM_BASE 0x10000000
#define WEIR_STREAM_END 0x80000000

// On a NIC's protocol CPU alone.
#define WEIR_NIC_BASE 0x03004000
#define WEIR_NIC_SRAM_BASE 0x40000000
