#include "iss/instruction.hpp"

#include <algorithm>
#include <array>
#include <fmt/core.h>
#include <string_view>

#include "iss/bits.hpp"
#include "iss/compressed.hpp"
#include "iss/csr_names.hpp"
#include "iss/semantics/cryptography.hpp"

namespace weir::iss {
namespace {

// `operands` is both the assembly syntax and the list of fields to decode:
//   d s t     rd, rs1, rs2               D S T R   the same and rs3, as float registers
//   i o p     load, store and prefetch offsets     b j   branch and jump targets
//   u h       upper immediate, shift amount        c z   CSR number, CSR immediate       m   rounding mode
//   y n       AES's byte and round numbers
struct Format {
  uint32_t fixed;
  std::string_view operands;
};

namespace formats {
constexpr Format anything{0, ""};
constexpr Format bare{0xffffffff, ""};
constexpr Format fence{0x0000707f, ""};
constexpr Format upper{0x0000007f, "d,u"};
constexpr Format jump{0x0000007f, "d,j"};
constexpr Format branch{0x0000707f, "s,t,b"};
constexpr Format load{0x0000707f, "d,i(s)"};
constexpr Format store{0x0000707f, "t,o(s)"};
constexpr Format prefetch{0x01f07fff, "p(s)"};
constexpr Format immediate{0x0000707f, "d,s,i"};
constexpr Format shift{0xfc00707f, "d,s,h"};
constexpr Format shift_word{0xfe00707f, "d,s,h"};
constexpr Format unary{0xfff0707f, "d,s"};
constexpr Format binary{0xfe00707f, "d,s,t"};
constexpr Format byte_select{0x3e00707f, "d,s,t,y"};
constexpr Format round_number{0xff00707f, "d,s,n"};
constexpr Format sources{0xfe007fff, "s,t"};
constexpr Format csr{0x0000707f, "d,c,s"};
constexpr Format csr_immediate{0x0000707f, "d,c,z"};
constexpr Format reserve{0xf9f0707f, "d,(s)"};
constexpr Format atomic{0xf800707f, "d,t,(s)"};
constexpr Format float_load{0x0000707f, "D,i(s)"};
constexpr Format float_store{0x0000707f, "T,o(s)"};
constexpr Format fused{0x0600007f, "D,S,T,Rm"};
constexpr Format float_rounded{0xfe00007f, "D,S,Tm"};
constexpr Format float_unary{0xfff0007f, "D,Sm"};
constexpr Format float_binary{0xfe00707f, "D,S,T"};
constexpr Format float_compare{0xfe00707f, "d,S,T"};
constexpr Format from_float{0xfff0007f, "d,Sm"};
constexpr Format to_float{0xfff0007f, "D,sm"};
constexpr Format move_from_float{0xfff0707f, "d,S"};
constexpr Format move_to_float{0xfff0707f, "D,s"};
}  // namespace formats

struct Row {
  std::string_view name;
  Format format;
  uint32_t match;
  uint32_t features;
  TimingClass timing_class;
};

constexpr auto kRows = std::to_array<Row>({
#define WEIR_INSTRUCTION(name, format, match, features, timing, ...) \
  {#name, formats::format, match, features, TimingClass::timing},
#include "iss/instructions.def"
#undef WEIR_INSTRUCTION
});

const Row& row_of(Opcode opcode) { return kRows[static_cast<size_t>(opcode)]; }

void decode_operand(char operand, uint32_t bits, Instruction& out) {
  const auto at = [bits](unsigned high, unsigned low, unsigned to = 0) { return field(bits, high, low, to); };
  const unsigned file = operand >= 'A' && operand <= 'Z' ? kFirstFloatRegister : 0;
  // clang-format off
  switch (operand) {
    case 'd': case 'D': out.rd = file + at(11, 7) == 0 ? kSinkRegister : file + at(11, 7); break;
    case 's': case 'S': out.rs1 = file + at(19, 15); break;
    case 't': case 'T': out.rs2 = file + at(24, 20); break;
    case 'R': out.rs3 = file + at(31, 27); break;
    case 'i': out.imm = sign_extend(at(31, 20), 12); break;
    case 'o': out.imm = sign_extend(at(31, 25, 5) | at(11, 7), 12); break;
    case 'p': out.imm = sign_extend(at(31, 25, 5), 12); break;
    case 'b': out.imm = sign_extend(at(31, 31, 12) | at(30, 25, 5) | at(11, 8, 1) | at(7, 7, 11), 13); break;
    case 'j': out.imm = sign_extend(at(31, 31, 20) | at(30, 21, 1) | at(20, 20, 11) | at(19, 12, 12), 21); break;
    case 'u': out.imm = static_cast<int32_t>(at(31, 12, 12)); break;
    case 'h': out.imm = static_cast<int32_t>(at(25, 20)); break;
    case 'y': out.imm = static_cast<int32_t>(at(31, 30)); break;
    case 'n': out.imm = static_cast<int32_t>(at(23, 20)); break;
    case 'c': out.imm = static_cast<int32_t>(at(31, 20)); break;
    default: break;
  }
  // clang-format on
}

Instruction decode_full_size(uint32_t bits, const Isa& isa) {
  const auto* row = std::find_if(kRows.begin(), kRows.end(), [&](const Row& candidate) {
    return (bits & candidate.format.fixed) == candidate.match && isa.has(candidate.features);
  });
  Instruction instruction{.opcode = static_cast<Opcode>(row - kRows.begin())};
  for (const char operand : row->format.operands) decode_operand(operand, bits, instruction);
  return instruction;
}

bool is_legal(const Instruction& instruction, const Isa& isa) {
  const Row& row = row_of(instruction.opcode);
  const bool shifts_too_far = row.format.operands.ends_with('h') && instruction.imm >= static_cast<int>(isa.xlen());
  const bool has_no_round = instruction.opcode == Opcode::aes64ks1i && instruction.imm > aes::kLastRoundNumber;
  return instruction.opcode != Opcode::illegal && isa.has(row.features) && !shifts_too_far && !has_no_round;
}

std::string csr_name(unsigned number) {
  const auto found = csr_names().find(number);
  return found != csr_names().end() ? found->second : fmt::format("{:#x}", number);
}

// The accesses that a fence orders on one side.
std::string fence_set(uint32_t bits) {
  std::string set;
  for (unsigned i = 0; i < 4; ++i) {
    if ((bits & 8 >> i) != 0) set += "iorw"[i];
  }
  return set.empty() ? "0" : set;
}

std::string print_operand(char operand, const Instruction& instruction, Address pc) {
  static constexpr std::array<std::string_view, 8> kRounding{",rne", ",rtz", ",rdn", ",rup", ",rmm", ",5", ",6", ""};
  // clang-format off
  switch (operand) {
    case 'd': case 'D': return std::string(register_name(instruction.rd));
    case 's': case 'S': return std::string(register_name(instruction.rs1));
    case 't': case 'T': return std::string(register_name(instruction.rs2));
    case 'R': return std::string(register_name(instruction.rs3));
    case 'i': case 'o': case 'p': case 'y': case 'n': return std::to_string(instruction.imm);
    case 'b': case 'j': return fmt::format("{:#x}", pc + instruction.imm);
    case 'u': return fmt::format("{:#x}", static_cast<uint32_t>(instruction.imm) >> 12);
    case 'h': return fmt::format("{:#x}", instruction.imm);
    case 'c': return csr_name(instruction.imm);
    case 'z': return std::to_string(field(instruction.bits, 19, 15));
    case 'm': return std::string(kRounding[field(instruction.bits, 14, 12)]);
    default: return {operand};
  }
  // clang-format on
}

}  // namespace

TimingClass Instruction::timing_class() const { return row_of(opcode).timing_class; }

unsigned Instruction::access_bytes() const { return 1U << field(row_of(opcode).match, 13, 12); }

Instruction decode(uint32_t bits, const Isa& isa) {
  const unsigned length = instruction_length(bits);
  Instruction instruction;
  if (length == 4) {
    instruction = decode_full_size(bits, isa);
  } else if (isa.has(kC)) {
    instruction = expand_compressed(bits, isa);
  }
  if (!is_legal(instruction, isa)) instruction = {};
  instruction.length = length;
  instruction.bits = length == 4 ? bits : bits & 0xffff;
  return instruction;
}

std::string_view register_name(unsigned number) {
  static constexpr std::array<std::string_view, kRegisterCount> kNames{
      "zero", "ra",  "sp",  "gp",  "tp",  "t0",  "t1",   "t2",   "s0",  "s1",  "a0",   "a1",   "a2",
      "a3",   "a4",  "a5",  "a6",  "a7",  "s2",  "s3",   "s4",   "s5",  "s6",  "s7",   "s8",   "s9",
      "s10",  "s11", "t3",  "t4",  "t5",  "t6",  "ft0",  "ft1",  "ft2", "ft3", "ft4",  "ft5",  "ft6",
      "ft7",  "fs0", "fs1", "fa0", "fa1", "fa2", "fa3",  "fa4",  "fa5", "fa6", "fa7",  "fs2",  "fs3",
      "fs4",  "fs5", "fs6", "fs7", "fs8", "fs9", "fs10", "fs11", "ft8", "ft9", "ft10", "ft11", "zero"};
  return kNames[number];
}

std::string disassemble(const Instruction& instruction, Address pc) {
  const Row& row = row_of(instruction.opcode);
  std::string text(row.name.substr(0, row.name.find("_rv32")));
  if (text.ends_with('_')) text.pop_back();
  std::replace(text.begin(), text.end(), '_', '.');
  const uint32_t bits = instruction.bits;
  if (row.timing_class == TimingClass::atomic) text += std::array{"", ".rl", ".aq", ".aqrl"}[field(bits, 26, 25)];
  if (instruction.opcode == Opcode::fence && field(bits, 27, 20) != 0) {
    text += field(bits, 31, 28) == 8 ? ".tso" : fmt::format(" {},{}", fence_set(bits >> 24), fence_set(bits >> 20));
  }
  if (!row.format.operands.empty()) text += ' ';
  for (const char operand : row.format.operands) text += print_operand(operand, instruction, pc);
  const bool never_rounds = instruction.opcode == Opcode::fcvt_d_s || instruction.opcode == Opcode::fcvt_d_w ||
                            instruction.opcode == Opcode::fcvt_d_wu;
  return never_rounds ? text.substr(0, text.find(",rne")) : text;
}

}  // namespace weir::iss
