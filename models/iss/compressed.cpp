#include "iss/compressed.hpp"

#include <array>

#include "iss/bits.hpp"

namespace weir::iss {
namespace {

class Expander {
 public:
  Expander(uint32_t bits, const Isa& isa) : bits_(bits), rv64_(isa.has(kRv64)), has_zcb_(isa.has(kZcb)) {}

  Instruction expand() const {
    switch (at(1, 0)) {
      case 0:
        return quadrant0();
      case 1:
        return quadrant1();
      default:
        return quadrant2();
    }
  }

 private:
  using enum Opcode;
  static constexpr uint32_t kRa = 1;
  static constexpr uint32_t kSp = 2;
  static constexpr uint32_t kF0 = kFirstFloatRegister;

  static Instruction make(Opcode opcode, uint32_t rd, uint32_t rs1, uint32_t rs2, uint32_t imm) {
    return {.opcode = opcode,
            .rd = rd == 0 ? kSinkRegister : static_cast<uint8_t>(rd),
            .rs1 = static_cast<uint8_t>(rs1),
            .rs2 = static_cast<uint8_t>(rs2),
            .imm = static_cast<int32_t>(imm)};
  }
  static Instruction reserved_if(bool reserved, Instruction instruction) {
    return reserved ? Instruction{} : instruction;
  }

  uint32_t at(unsigned high, unsigned low, unsigned to = 0) const { return field(bits_, high, low, to); }
  uint32_t six_bits() const { return at(12, 12, 5) | at(6, 2); }
  uint32_t small_immediate() const { return sign_extend(six_bits(), 6); }

  Instruction quadrant0() const {
    const uint32_t base = 8 + at(9, 7);
    const uint32_t data = 8 + at(4, 2);
    const uint32_t word = at(12, 10, 3) | at(6, 6, 2) | at(5, 5, 6);
    const uint32_t doubleword = at(12, 10, 3) | at(6, 5, 6);
    const uint32_t frame = at(12, 11, 4) | at(10, 7, 6) | at(6, 6, 2) | at(5, 5, 3);
    switch (at(15, 13)) {
      case 0:
        return reserved_if(frame == 0, make(addi, data, kSp, 0, frame));
      case 1:
        return make(fld, kF0 + data, base, 0, doubleword);
      case 2:
        return make(lw, data, base, 0, word);
      case 3:
        return rv64_ ? make(ld, data, base, 0, doubleword) : make(flw, kF0 + data, base, 0, word);
      case 5:
        return make(fsd, 0, base, kF0 + data, doubleword);
      case 6:
        return make(sw, 0, base, data, word);
      case 7:
        return rv64_ ? make(sd, 0, base, data, doubleword) : make(fsw, 0, base, kF0 + data, word);
      default:
        return reserved_if(!has_zcb_, narrow_access(base, data));
    }
  }

  Instruction narrow_access(uint32_t base, uint32_t data) const {
    const uint32_t byte = at(5, 5, 1) | at(6, 6);
    const uint32_t half = at(5, 5, 1);
    switch (at(12, 10)) {
      case 0:
        return make(lbu, data, base, 0, byte);
      case 1:
        return make(at(6, 6) != 0 ? lh : lhu, data, base, 0, half);
      case 2:
        return make(sb, 0, base, data, byte);
      case 3:
        return reserved_if(at(6, 6) != 0, make(sh, 0, base, data, half));
      default:
        return {};
    }
  }

  Instruction quadrant1() const {
    const uint32_t rd = at(11, 7);
    const uint32_t jump = sign_extend(at(12, 12, 11) | at(11, 11, 4) | at(10, 9, 8) | at(8, 8, 10) | at(7, 7, 6) |
                                          at(6, 6, 7) | at(5, 3, 1) | at(2, 2, 5),
                                      12);
    const uint32_t branch = sign_extend(at(12, 12, 8) | at(11, 10, 3) | at(6, 5, 6) | at(4, 3, 1) | at(2, 2, 5), 9);
    const uint32_t frame = sign_extend(at(12, 12, 9) | at(6, 6, 4) | at(5, 5, 6) | at(4, 3, 7) | at(2, 2, 5), 10);
    switch (at(15, 13)) {
      case 0:
        return make(addi, rd, rd, 0, small_immediate());
      case 1:
        return rv64_ ? reserved_if(rd == 0, make(addiw, rd, rd, 0, small_immediate())) : make(jal, kRa, 0, 0, jump);
      case 2:
        return make(addi, rd, 0, 0, small_immediate());
      case 3:
        return reserved_if(six_bits() == 0,
                           rd == kSp ? make(addi, kSp, kSp, 0, frame) : make(lui, rd, 0, 0, small_immediate() << 12));
      case 4:
        return arithmetic();
      case 5:
        return make(jal, 0, 0, 0, jump);
      case 6:
        return make(beq, 0, 8 + at(9, 7), 0, branch);
      default:
        return make(bne, 0, 8 + at(9, 7), 0, branch);
    }
  }

  Instruction arithmetic() const {
    constexpr std::array kBinary{sub, xor_, or_, and_, subw, addw, mul};
    const uint32_t rd = 8 + at(9, 7);
    switch (at(11, 10)) {
      case 0:
        return make(srli, rd, rd, 0, six_bits());
      case 1:
        return make(srai, rd, rd, 0, six_bits());
      case 2:
        return make(andi, rd, rd, 0, small_immediate());
      default:
        const uint32_t which = at(12, 12, 2) | at(6, 5);
        if (which == kBinary.size()) return reserved_if(!has_zcb_, unary(rd));
        return reserved_if(kBinary[which] == mul && !has_zcb_, make(kBinary[which], rd, rd, 8 + at(4, 2), 0));
    }
  }

  Instruction unary(uint32_t rd) const {
    const std::array opcodes{andi, sext_b, rv64_ ? zext_h : zext_h_rv32, sext_h, add_uw, xori, illegal, illegal};
    const Opcode opcode = opcodes[at(4, 2)];
    return make(opcode, rd, rd, 0, opcode == andi ? 0xff : opcode == xori ? -1 : 0);
  }

  Instruction quadrant2() const {
    const uint32_t rd = at(11, 7);
    const uint32_t rs2 = at(6, 2);
    const uint32_t load_word = at(12, 12, 5) | at(6, 4, 2) | at(3, 2, 6);
    const uint32_t load_double = at(12, 12, 5) | at(6, 5, 3) | at(4, 2, 6);
    const uint32_t store_word = at(12, 9, 2) | at(8, 7, 6);
    const uint32_t store_double = at(12, 10, 3) | at(9, 7, 6);
    switch (at(15, 13)) {
      case 0:
        return make(slli, rd, rd, 0, six_bits());
      case 1:
        return make(fld, kF0 + rd, kSp, 0, load_double);
      case 2:
        return reserved_if(rd == 0, make(lw, rd, kSp, 0, load_word));
      case 3:
        return rv64_ ? reserved_if(rd == 0, make(ld, rd, kSp, 0, load_double)) : make(flw, kF0 + rd, kSp, 0, load_word);
      case 4:
        return jump_or_move(rd, rs2);
      case 5:
        return make(fsd, 0, kSp, kF0 + rs2, store_double);
      case 6:
        return make(sw, 0, kSp, rs2, store_word);
      default:
        return rv64_ ? make(sd, 0, kSp, rs2, store_double) : make(fsw, 0, kSp, kF0 + rs2, store_word);
    }
  }

  Instruction jump_or_move(uint32_t rd, uint32_t rs2) const {
    const bool second_form = at(12, 12) != 0;
    if (rs2 != 0) return make(add, rd, second_form ? rd : 0, rs2, 0);
    if (rd != 0) return make(jalr, second_form ? kRa : 0, rd, 0, 0);
    return reserved_if(!second_form, make(ebreak, 0, 0, 0, 0));
  }

  uint32_t bits_;
  bool rv64_;
  bool has_zcb_;
};

}  // namespace

Instruction expand_compressed(uint32_t bits, const Isa& isa) { return Expander(bits, isa).expand(); }

}  // namespace weir::iss
