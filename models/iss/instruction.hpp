#pragma once

#include <cstdint>
#include <string>

#include "iss/isa.hpp"
#include "iss/types.hpp"

namespace weir::iss {

enum class Opcode : uint8_t {
#define WEIR_INSTRUCTION(name, ...) name,
#include "iss/instructions.def"
#undef WEIR_INSTRUCTION
  // Not instructions, but steps that a block holds between them.
  fetch_line,
  skip_ahead,    // Stands for a `j` whose target is later in the same block.
  operand_cost,  // Comes before an instruction whose time depends on its operands.
  probe,         // Comes before an instruction that a ProbeReader follows.
  end_block,
};

// What a pipeline model needs to know of an instruction.
enum class TimingClass : uint8_t {
  alu,
  multiply,
  divide,
  load,
  store,
  atomic,
  branch,
  jump,
  indirect_jump,
  floating,
  float_divide,
  csr,
  system,
};

// One numbering serves both register files. Results for x0 go to a sink, so that x0 needs no special case.
constexpr uint8_t kFirstFloatRegister = 32;
constexpr uint8_t kSinkRegister = 64;
constexpr uint8_t kRegisterCount = 65;

// A compressed instruction decodes to the one that it stands for, with a length of 2.
struct Instruction {
  Opcode opcode = Opcode::illegal;
  uint8_t rd = kSinkRegister;
  uint8_t rs1 = 0;  // A source that the instruction lacks reads as x0.
  uint8_t rs2 = 0;
  uint8_t rs3 = 0;
  uint8_t length = 4;
  uint16_t place = 0;  // In a block, the low bits of its address.
  int32_t imm = 0;     // For a CSR instruction, the register's number.
  uint32_t bits = 0;

  bool is_real() const { return opcode <= Opcode::illegal; }
  TimingClass timing_class() const;
  // By the convention that a stack of return addresses relies on.
  bool is_return() const { return opcode == Opcode::jalr && rd == kSinkRegister && (rs1 == 1 || rs1 == 5); }
  // Of a multiplication or a division.
  bool works_on_words() const { return (bits & 8) != 0; }
  bool divides_with_sign() const { return (bits >> 12 & 5) == 4; }
  // Of a load or a store.
  unsigned access_bytes() const;
  // A CSR instruction that only sets or clears no bits is a pure read.
  bool writes_csr() const { return opcode == Opcode::csrrw || opcode == Opcode::csrrwi || (bits >> 15 & 31) != 0; }
};

constexpr unsigned instruction_length(uint32_t bits) { return (bits & 3) == 3 ? 4 : 2; }

// Ignores the upper half of `bits` if the lower half is a compressed instruction.
Instruction decode(uint32_t bits, const Isa& isa);

// Such as "a0" or "ft1".
std::string_view register_name(unsigned number);

// GNU syntax without aliases, such as "addi a0,a1,-4".
std::string disassemble(const Instruction& instruction, Address pc);

}  // namespace weir::iss
