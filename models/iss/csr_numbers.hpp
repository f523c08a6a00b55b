#pragma once

#include "iss/types.hpp"

// The numbers of control and status registers, and the bits of mstatus.
namespace weir::iss::csr {

enum Number : unsigned {
  fflags = 0x001,
  frm = 0x002,
  fcsr = 0x003,
  sstatus = 0x100,
  sie = 0x104,
  sscratch = 0x140,
  stval = 0x143,
  sip = 0x144,
  stimecmp = 0x14d,
  stimecmph = 0x15d,
  satp = 0x180,
  mstatus = 0x300,
  misa = 0x301,
  medeleg = 0x302,
  mideleg = 0x303,
  mie = 0x304,
  mtvec = 0x305,
  mcounteren = 0x306,
  menvcfg = 0x30a,
  mstatush = 0x310,
  menvcfgh = 0x31a,
  mcountinhibit = 0x320,
  mscratch = 0x340,
  mepc = 0x341,
  mcause = 0x342,
  mtval = 0x343,
  mip = 0x344,
  mhartid = 0xf14,
};
constexpr AddressRange kEventSelectors{0x323, 0x33f};
constexpr AddressRange kPmpConfigs{0x3a0, 0x3af};
constexpr AddressRange kPmpAddresses{0x3b0, 0x3ef};
constexpr AddressRange kTriggers{0x7a0, 0x7a3};
constexpr AddressRange kIdentity{0xf11, 0xf15};

// The counters' numbers are a base, plus kUpperHalf on RV32, plus one of 32 indices.
constexpr unsigned kMachineCounters = 0xb00;
constexpr unsigned kUserCounters = 0xc00;
constexpr unsigned kUpperHalf = 0x80;
enum Counter : unsigned { cycle, time, instret };
constexpr unsigned counter_base(unsigned number) { return number & ~(kUpperHalf | 31); }

// A register of supervisor mode has the number of machine mode's with this bit clear.
constexpr unsigned kMachineBit = 0x200;
constexpr bool is_supervisors(unsigned number) { return (number >> 8 & 3) == 1; }

// Bit positions in mstatus.
constexpr unsigned kSie = 1;
constexpr unsigned kMie = 3;
constexpr unsigned kSpie = 5;
constexpr unsigned kMpie = 7;
constexpr unsigned kSpp = 8;
constexpr unsigned kMpp = 11;
constexpr unsigned kFs = 13;
constexpr unsigned kMprv = 17;
constexpr unsigned kSum = 18;
constexpr unsigned kMxr = 19;
constexpr unsigned kTvm = 20;
constexpr unsigned kTw = 21;
constexpr unsigned kTsr = 22;
constexpr unsigned kUxl = 32;
constexpr unsigned kSxl = 34;

constexpr uint64_t bits(auto... positions) { return ((uint64_t{1} << static_cast<unsigned>(positions)) | ...); }

constexpr uint32_t kMachineInterrupts = bits(Interrupt::software, Interrupt::timer, Interrupt::external);
constexpr uint32_t kSupervisorInterrupts =
    bits(Interrupt::supervisor_software, Interrupt::supervisor_timer, Interrupt::supervisor_external);

}  // namespace weir::iss::csr
