#pragma once

#include "iss/instruction.hpp"

namespace weir::iss {

// The opcode and operands that a 16-bit instruction stands for. Whether the core has that opcode is not checked.
Instruction expand_compressed(uint32_t bits, const Isa& isa);

}  // namespace weir::iss
