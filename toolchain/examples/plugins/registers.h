// The accelerators' registers, as offsets. All have 32 bits.
#pragma once

#define CRC_DATA 0x0    // a write of 1, 2 or 4 bytes adds them, and takes 1 ns a byte
#define CRC_FINISH 0x4  // a write ends the message; the interrupt rises 200 ns later
#define CRC_DONE 0x8    // 1 while the interrupt is high
#define CRC_RESULT 0xc  // a read lowers the interrupt, and starts a new message

#define ROOT_VALUE 0x0  // reads as the square root of what was last written, rounded down
