#pragma once

#include "cpu/cpu.hpp"

namespace weir {

// Its cause, PC and value, and what missing_extension() has to say.
std::string describe_trap(const Cpu& cpu, const iss::Trap& trap);

// If the trap is of an instruction outside the core's ISA: which that is, and what to do. Otherwise it is empty.
std::string missing_extension(const Cpu& cpu, const iss::Trap& trap);

}  // namespace weir
