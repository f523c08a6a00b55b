#include <cstring>

#include "iss/instruction.hpp"
#include "support/assemble.hpp"

namespace weir::iss {
namespace {

std::vector<Instruction> decode_all(const std::string& source, const Isa& isa) {
  std::vector<std::uint8_t> bytes = test::assemble(source, isa.xlen(), 0x1000);
  const std::size_t size = bytes.size();
  bytes.resize(size + 2);
  std::vector<Instruction> instructions;
  for (std::size_t at = 0; at < size; at += instructions.back().length) {
    std::uint32_t bits = 0;
    std::memcpy(&bits, &bytes[at], sizeof bits);
    instructions.push_back(decode(bits, isa));
  }
  return instructions;
}

bool is_legal(std::uint32_t bits, const char* isa) { return decode(bits, Isa(isa)).opcode != Opcode::illegal; }

TEST_CASE("The GNU assembler turns the disassembly of every row back into the same bits") {
  constexpr auto kFixedBits = std::to_array<std::uint32_t>({
#define WEIR_INSTRUCTION(name, format, match, ...) match,
#include "iss/instructions.def"
#include "support/catch.hpp"
#undef WEIR_INSTRUCTION
  });
  // Debian 12's assembler lacks Zicond.
  for (const char* text : {"rv32gcb_zbc_zkn_zawrs", "rv64gcb_zbc_zkn_zawrs"}) {
    const Isa isa(text);
    std::string source;
    std::vector<std::uint32_t> expected;
    for (std::size_t row = 0; row < kFixedBits.size(); ++row) {
      Instruction instruction = decode(kFixedBits[row], isa);
      const TimingClass kind = instruction.timing_class();
      const Opcode opcode = instruction.opcode;
      // Targets print as addresses, a fence has reserved fields, and exact conversions take no rounding mode.
      if (kind == TimingClass::branch || kind == TimingClass::jump || opcode == Opcode::illegal) continue;
      if (opcode == Opcode::fence || opcode == Opcode::fence_i) continue;
      if (opcode == Opcode::fcvt_d_s || opcode == Opcode::fcvt_d_w || opcode == Opcode::fcvt_d_wu) continue;
      for (const std::uint32_t operand : {11U << 7, 21U << 15, 6U << 20, 0x98U << 24}) {
        const Instruction changed = decode(instruction.bits | operand, isa);
        if (changed.opcode == opcode) instruction = changed;
      }
      source += disassemble(instruction, 0) + "\n";
      expected.push_back(instruction.bits);
    }

    const std::vector<Instruction> assembled = decode_all(source, isa);
    REQUIRE(assembled.size() == expected.size());
    CHECK(expected.size() > 160);
    for (std::size_t i = 0; i < expected.size(); ++i) {
      INFO(disassemble(assembled[i], 0));
      CHECK(assembled[i].bits == expected[i]);
    }
  }
}

TEST_CASE("Compressed instructions and jumps disassemble as what they do") {
  const std::vector<Instruction> code = decode_all(
      ".option rvc\n 1: c.addi16sp sp, -496; c.ldsp a0, 504(sp); c.fsd fa1, 248(s1); c.lui t0, 0xfffe1; c.bnez a5, 1b;"
      "c.jalr t1; c.subw s0, a4",
      Isa("rv64gc"));
  const std::vector<std::string> expected{"addi sp,sp,-496",    "ld a0,504(sp)", "fsd fa1,248(s1)", "lui t0,0xfffe1",
                                          "bne a5,zero,0x1000", "jalr ra,0(t1)", "subw s0,s0,a4"};
  for (std::size_t i = 0; i < expected.size(); ++i) CHECK(disassemble(code.at(i), 0x1000 + 2 * i) == expected[i]);
}

TEST_CASE("An instruction outside the ISA string is illegal") {
  CHECK(is_legal(0x02b50533, "rv32im"));  // mul
  CHECK_FALSE(is_legal(0x02b50533, "rv32iac"));
  CHECK(is_legal(0x20b52533, "rv64i_zba"));  // sh1add
  CHECK_FALSE(is_legal(0x20b52533, "rv64gc_zbb"));
  CHECK(is_legal(0x40b57533, "rv64i_zbkb"));        // andn
  CHECK_FALSE(is_legal(0x0ab54533, "rv64i_zbkb"));  // min
  CHECK(is_legal(0x0ab51533, "rv32i_zbkc"));        // clmul
  CHECK_FALSE(is_legal(0x0ab52533, "rv32i_zbkc"));  // clmulr
  CHECK(is_legal(0x31a51513, "rv64i_zknd"));        // aes64ks1i of round 10
  CHECK_FALSE(is_legal(0x31b51513, "rv64i_zknd"));
  CHECK(is_legal(0x9d4d, "rv32im_zcb"));  // c.mul
  CHECK_FALSE(is_legal(0x9d4d, "rv32i_zcb"));
  CHECK_FALSE(is_legal(0x9d4d, "rv32imc"));
  CHECK(is_legal(0x02051513, "rv64i"));  // slli by 32
  CHECK_FALSE(is_legal(0x02051513, "rv32gc"));
  CHECK(is_legal(0x2108, "rv32gc"));  // c.fld
  CHECK_FALSE(is_legal(0x2108, "rv32imafc"));
  CHECK_FALSE(is_legal(0x2108, "rv32g"));
  CHECK_FALSE(is_legal(0, "rv64gc"));
}

TEST_CASE("An ISA string gives misa, or an error that names the part at fault") {
  CHECK(Isa("RV32IMAC_Zicsr").misa() == 0x40101105);
  CHECK(Isa("rv64gc_zba").misa() == 0x800000000010112d);
  CHECK_THROWS_WITH(Isa("rv64gcv"), contains("unknown extension 'v'"));
  CHECK_THROWS_WITH(Isa("rv64gc_zfh"), contains("unknown extension 'zfh'"));
  CHECK_THROWS_WITH(Isa("rv32e"), contains("must start with"));
  CHECK_THROWS_WITH(Isa(""), contains("must start with"));
}

}  // namespace
}  // namespace weir::iss
