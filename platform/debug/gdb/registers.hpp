#pragma once

#include "debug/gdb/thread.hpp"

// A core's registers under GDB's numbers for RISC-V. Values are in the protocol's hex.
namespace weir::gdb {

// x0 to x31 and the PC, which GDB transfers together.
constexpr unsigned kGeneralRegisters = 33;

std::string target_description(Cpu& cpu);

// These throw a Refusal for a register that the core lacks, or that cannot be written.
std::string read_register(const Thread& thread, std::uint64_t number);
void write_register(Thread& thread, std::uint64_t number, std::string_view hex);

}  // namespace weir::gdb
