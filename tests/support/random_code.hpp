// Machine code for a FlatMachine, on which two ways to run it can be compared.
#pragma once

#include <random>
#include <vector>

#include "iss/instruction.hpp"

namespace weir::test {

constexpr std::size_t kCodeBytes = 1 << 14;

struct Workload {
  std::vector<std::uint8_t> (*make)(const iss::Isa& isa, std::mt19937_64& random);
  std::size_t spacing;  // of the places to start at
  int rounds;
};

inline constexpr auto kFixedBits = std::to_array<std::uint32_t>({
#define WEIR_INSTRUCTION(name, format, match, ...) match,
#include "iss/instructions.def"
#undef WEIR_INSTRUCTION
});

// Every row of the instruction table with random operands, and random compressed instructions between them.
inline std::vector<std::uint8_t> scattered_code(const iss::Isa& isa, std::mt19937_64& random) {
  std::vector<std::uint8_t> code;
  while (code.size() < kCodeBytes) {
    const std::size_t row = random() % kFixedBits.size();
    std::uint32_t bits = kFixedBits[row];
    for (const std::uint32_t field : {0xf80U, 0xf8000U, 0x1f00000U, 0xfe000000U, 0x7000U}) {
      // Few registers, so that operands often coincide, from among both the pinned ones and the others.
      const std::uint32_t operand = field == 0x7000 ? field : random() & field & (random() % 2 != 0 ? ~0U : 0xfed68680);
      if (random() % 8 != 0 && iss::decode(bits | operand, isa).opcode == static_cast<iss::Opcode>(row))
        bits |= operand;
    }
    if (random() % 4 == 0) bits = random() & (random() % 2 != 0 ? 0xfffd : 0xfffe);
    const iss::Instruction instruction = iss::decode(bits, isa);
    if (instruction.timing_class() == iss::TimingClass::system) continue;
    for (unsigned i = 0; i < instruction.length; ++i) code.push_back(bits >> 8 * i);
  }
  return code;
}

// Counted loops that keep their pointers good, and do what a hot translation takes short cuts for: chains of word
// operations, neighbouring accesses, and atomic ones.
class LoopMaker {
 public:
  static constexpr std::size_t kBytesOfLoop = 256;

  static std::vector<std::uint8_t> make(const iss::Isa& isa, std::mt19937_64& random) {
    std::vector<std::uint8_t> code;
    while (code.size() < kCodeBytes) {
      for (const std::uint32_t bits : LoopMaker(isa, random).loop()) {
        for (unsigned i = 0; i < 4; ++i) code.push_back(bits >> 8 * i);
      }
    }
    return code;
  }

 private:
  using enum iss::Opcode;
  static constexpr unsigned kCounter = 31;
  static constexpr std::array<unsigned, 4> kPointers{2, 8, 10, 18};

  LoopMaker(const iss::Isa& isa, std::mt19937_64& random) : isa_(isa), random_(random) {}

  unsigned below(std::size_t limit) { return random_() % limit; }
  template <class T>
  T any_of(std::initializer_list<T> values) {
    return values.begin()[below(values.size())];
  }
  unsigned value() { return any_of({0U, 5U, 6U, 11U, 12U, 13U, 14U, 19U}); }
  unsigned pointer() { return kPointers[below(kPointers.size())]; }

  // `rest` is rs2, or an immediate in its place. What the ISA lacks is left out.
  void put(iss::Opcode opcode, unsigned rd, unsigned rs1, unsigned rest) {
    const std::uint32_t bits = kFixedBits[static_cast<std::size_t>(opcode)] | rd << 7 | rs1 << 15 | rest << 20;
    if (iss::decode(bits, isa_).opcode != illegal) words_.push_back(bits);
  }
  void put_branch(iss::Opcode opcode, unsigned rs1, unsigned rs2, std::size_t target) {
    const std::uint32_t offset = 4 * (target - words_.size());
    put(opcode, (offset & 30) | (offset >> 11 & 1), rs1, rs2 | (offset & 0x7e0) | (offset >> 12 & 1) << 11);
  }

  void access() {
    const iss::Opcode opcode = any_of({lb, lbu, lh, lhu, lw, lw, lwu, ld, flw, fld, sb, sh, sw, sw, sd, fsw, fsd});
    const unsigned bytes = iss::decode(kFixedBits[static_cast<std::size_t>(opcode)], iss::Isa("rv64gc")).access_bytes();
    const unsigned offset = below(40) == 0 ? below(64) : bytes * (below(8) - 2) + (below(8) == 0 ? 512 : 0);
    const bool is_store = (kFixedBits[static_cast<std::size_t>(opcode)] & 0x20) != 0;
    is_store ? put(opcode, offset & 31, pointer(), value() | (offset & ~31U)) : put(opcode, value(), pointer(), offset);
  }

  // More registers than the host has, and results that are often tiny or zero.
  void floating() {
    const auto any = [this] { return below(3) == 0 ? below(32) : value(); };
    const unsigned format = below(4) == 0 ? 0 : 1 << 5;
    // clang-format off
    switch (below(8)) {
      case 0: case 1: return put(any_of({fmadd_s, fmsub_s, fnmsub_s, fnmadd_s}), any(), any(), any() | format | any() << 7);
      case 2: return put(any_of({fsgnj_s, fsgnjn_s, fsgnjx_s, fmin_s, fmax_s}), any(), any(), any() | format);
      case 3: return put(any_of({fcvt_s_d, fcvt_d_s, fcvt_d_w, fcvt_s_w, fsqrt_d, fmv_d_x, fmv_w_x}), any(), value(), 0);
      case 4: return below(4) == 0 ? put(csrrw, 0, value(), 1) : put(any_of({csrrs, fmv_x_d}), value(), 0, below(2));
      case 5: return put(any_of({feq_s, flt_s, fle_s}), value(), any(), any() | format);
      default: return put(any_of({fadd_s, fsub_s, fmul_s, fmul_s, fdiv_s}), any(), any(), any() | format);
    }
    // clang-format on
  }

  void reserve_and_store() {
    const bool is_wide = below(2) == 0;
    const unsigned address = pointer();
    put(is_wide ? lr_d : lr_w, value(), address, 0);
    if (below(2) == 0) step();
    if (below(8) != 0) put(is_wide ? sc_d : sc_w, value(), below(8) == 0 ? pointer() : address, value());
  }

  void step() {
    if (is_floating_ && below(4) != 0) return below(3) == 0 ? access() : floating();
    const unsigned result = value();
    const unsigned base = pointer();
    // clang-format off
    switch (below(20)) {
      case 0: case 1: case 2: case 3: case 4: return access();
      case 5: case 6: case 7: return put(any_of({addw, subw, mulw, sllw, srlw, sraw, divw, remuw}), result, value(), value());
      case 8: case 9: return put(any_of({addiw, slliw, srliw, sraiw, slli, srli, srai}), result, value(), below(4) * below(11));
      case 10: case 11: case 12: return put(any_of({add, sub, xor_, or_, and_, slt, sltu, sll, mul, mulhu, div, min, andn, sh2add_uw}), result, value(), value());
      case 13: return put(any_of({addi, xori, ori, andi, slti}), result, value(), below(2) * below(4096));
      case 14: put(slli, result, value(), 32); return put(srli, result, result, 29 + below(5));
      case 15: return put(addi, base, base, any_of({16U, -16U, 8U, 64U, 0U}));
      case 16: return put(any_of({amoswap_w, amoadd_w, amoxor_d, amoand_w, amoor_d, amomin_w, amomax_d, amominu_d, amomaxu_w}), result, base, value());
      case 17: return reserve_and_store();
      case 18: return floating();
      default: return put_branch(any_of({beq, bne, blt, bgeu}), value(), value(), words_.size() + 1 + below(2));
    }
    // clang-format on
  }

  std::vector<std::uint32_t> loop() {
    for (const unsigned base : kPointers) {
      words_.push_back(kFixedBits[static_cast<std::size_t>(auipc)] | base << 7 | (6 + below(5)) << 12);
      put(andi, base, base, -1024U);
      put(addi, base, base, 8 * below(2) * below(8));
    }
    put(addi, kCounter, 0, 8 + below(24));
    const std::size_t top = words_.size();
    for (unsigned end = 0; end < 2; ++end) {
      for (const std::size_t last = words_.size() + 1 + below(16); words_.size() < last;) step();
      put(addi, 0, 0, 0);
      put(addi, kCounter, kCounter, -1U);
      if (end == 0) put(andi, 5, kCounter, 1);
      put_branch(end == 0 ? bne : blt, 0, end == 0 ? 5 : kCounter, top);
    }
    words_.resize(kBytesOfLoop / 4);
    return words_;
  }

  const iss::Isa& isa_;
  std::mt19937_64& random_;
  const bool is_floating_ = below(3) == 0;
  std::vector<std::uint32_t> words_;
};

inline constexpr Workload kScattered{scattered_code, 4, 6000};
inline constexpr Workload kLoops{LoopMaker::make, LoopMaker::kBytesOfLoop, 400};

}  // namespace weir::test
