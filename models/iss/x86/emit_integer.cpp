#ifdef __x86_64__

#include <utility>

#include "iss/x86/block_emitter.hpp"

namespace weir::iss::x86 {
namespace {

using namespace Xbyak::util;  // NOLINT(google-build-using-namespace): the names of the host's registers

class IntegerEmitter {
 public:
  IntegerEmitter(Assembler& as, const Op& op, const Isa& isa, const Unusual& unusual)
      : as_(as), op_(op), in_(op.instruction), isa_(isa), unusual_(unusual), bits_(isa.xlen()) {}

  bool emit() {
    using A = Assembler;
    // clang-format off
    switch (in_.opcode) {
      using enum Opcode;
      case lui: as_.set_constant(in_.rd, isa_.wrap(in_.imm), rax); break;
      case auipc: as_.set_constant(in_.rd, isa_.wrap(op_.pc + in_.imm), rax); break;
      case addi: add_immediate(); break;
      case addiw: word().add_immediate(); break;
      case xori: immediate(&A::xor_); break;
      case ori: immediate(&A::or_); break;
      case andi: immediate(&A::and_); break;
      case slti: less_than(&A::setl, true); break;
      case sltiu: less_than(&A::setb, true); break;
      case slt: less_than(&A::setl, false); break;
      case sltu: less_than(&A::setb, false); break;
      case add: add_scaled(1); break;
      case addw: word().add_scaled(1); break;
      case sub: binary(&A::sub); break;
      case subw: word().binary(&A::sub); break;
      case xor_: commuted().binary(&A::xor_); break;
      case or_: commuted().binary(&A::or_); break;
      case and_: commuted().binary(&A::and_); break;
      case slli: shift_by_constant(&A::shl); break;
      case srli: shift_by_constant(&A::shr); break;
      case srai: shift_by_constant(&A::sar); break;
      case rori: shift_by_constant(&A::ror); break;
      case slliw: word().shift_by_constant(&A::shl); break;
      case srliw: word().shift_by_constant(&A::shr); break;
      case sraiw: word().shift_by_constant(&A::sar); break;
      case roriw: word().shift_by_constant(&A::ror); break;
      case sll: shift(&A::shl); break;
      case srl: shift(&A::shr); break;
      case sra: shift(&A::sar); break;
      case rol: shift(&A::rol); break;
      case ror: shift(&A::ror); break;
      case sllw: word().shift(&A::shl); break;
      case srlw: word().shift(&A::shr); break;
      case sraw: word().shift(&A::sar); break;
      case rolw: word().shift(&A::rol); break;
      case rorw: word().shift(&A::ror); break;
      case mul: commuted().multiply(); break;
      case mulw: word().commuted().multiply(); break;
      case mulh: multiply_high(true); break;
      case mulhu: multiply_high(false); break;
      case div: divide(true, rax); break;
      case divu: divide(false, rax); break;
      case rem: divide(true, rdx); break;
      case remu: divide(false, rdx); break;
      case divw: word().divide(true, rax); break;
      case divuw: word().divide(false, rax); break;
      case remw: word().divide(true, rdx); break;
      case remuw: word().divide(false, rdx); break;
      case sh1add: add_scaled(2); break;
      case sh2add: add_scaled(4); break;
      case sh3add: add_scaled(8); break;
      case add_uw: add_scaled_word(1); break;
      case sh1add_uw: add_scaled_word(2); break;
      case sh2add_uw: add_scaled_word(4); break;
      case sh3add_uw: add_scaled_word(8); break;
      case slli_uw: shift_unsigned_word(); break;
      case andn: with_complement(&A::and_); break;
      case orn: with_complement(&A::or_); break;
      case xnor: with_complement(&A::xor_); break;
      case min: select(&A::cmovg); break;
      case minu: select(&A::cmova); break;
      case max: select(&A::cmovl); break;
      case maxu: select(&A::cmovb); break;
      case sext_b: extend(&A::movsx, 8); break;
      case sext_h: extend(&A::movsx, 16); break;
      case zext_h: case zext_h_rv32: extend(&A::movzx, 16); break;
      case rev8: case rev8_rv32: in_place([&](const Reg32e& value) { as_.bswap(value); }); break;
      case clz: return count(&A::lzcnt);
      case ctz: return count(&A::tzcnt);
      case cpop: return count(&A::popcnt);
      case clzw: return word().count(&A::lzcnt);
      case ctzw: return word().count(&A::tzcnt);
      case cpopw: return word().count(&A::popcnt);
      default: return false;
    }
    // clang-format on
    return true;
  }

 private:
  template <typename... Operands>
  using Mnemonic = void (Xbyak::CodeGenerator::*)(Operands...);
  using TwoOperands = Mnemonic<const Operand&, const Operand&>;
  using IntoRegister = Mnemonic<const Xbyak::Reg&, const Operand&>;

  // Computes in 32 bits, and extends the sign of the result.
  IntegerEmitter& word() {
    bits_ = 32;
    return *this;
  }

  IntegerEmitter& commuted() {
    if (in_.rd == in_.rs2) std::swap(in_.rs1, in_.rs2);
    return *this;
  }

  Reg32e scratch(const Reg64& host) const { return Assembler::sized(host, bits_); }
  const Operand& second() const { return as_.source(in_.rs2, bits_); }

  void finish(const Reg32e& result) {
    if (bits_ == isa_.xlen()) return as_.set(in_.rd, result);
    const Reg32e extended = as_.destination(in_.rd, 64);
    as_.movsxd(extended.cvt64(), result);
    as_.set(in_.rd, extended);
  }

  // Applies `change` to a copy of rs1 that becomes rd, without losing rs2 on the way.
  void in_place(auto change) {
    const Reg32e value = in_.rd == in_.rs2 && in_.rd != in_.rs1 ? scratch(rax) : as_.destination(in_.rd, bits_);
    as_.copy(value, in_.rs1);
    change(value);
    finish(value);
  }

  void binary(TwoOperands mnemonic) {
    in_place([&](const Reg32e& value) { (as_.*mnemonic)(value, second()); });
  }

  void immediate(Mnemonic<const Operand&, uint32_t> mnemonic) {
    in_place([&](const Reg32e& value) { (as_.*mnemonic)(value, in_.imm); });
  }

  void shift_by_constant(Mnemonic<const Operand&, int> mnemonic) {
    in_place([&](const Reg32e& value) { (as_.*mnemonic)(value, in_.imm); });
  }

  void shift(Mnemonic<const Operand&, const Xbyak::Reg8&> mnemonic) {
    as_.copy(ecx, in_.rs2);
    in_place([&](const Reg32e& value) { (as_.*mnemonic)(value, cl); });
  }

  void multiply() {
    in_place([&](const Reg32e& value) { as_.imul(value, second()); });
  }

  void with_complement(TwoOperands mnemonic) {
    as_.copy(scratch(rcx), in_.rs2);
    as_.not_(scratch(rcx));
    in_place([&](const Reg32e& value) { (as_.*mnemonic)(value, scratch(rcx)); });
  }

  void select(IntoRegister take_second_if) {
    commuted().in_place([&](const Reg32e& value) {
      as_.cmp(value, second());
      (as_.*take_second_if)(value, second());
    });
  }

  void add_immediate() {
    if (in_.rs1 == 0) return as_.set_constant(in_.rd, isa_.wrap(in_.imm), rax);
    const Reg32e base = as_.in_register(in_.rs1, bits_, rax);
    if (in_.imm == 0) return finish(base);
    const Reg32e sum = as_.destination(in_.rd, bits_);
    as_.lea(sum, ptr[base.cvt64() + in_.imm]);
    finish(sum);
  }

  void add_scaled(int scale) {
    if (in_.rs1 == 0) return finish(as_.in_register(in_.rs2, bits_, rax));
    add_to_second(as_.in_register(in_.rs1, bits_, rax).cvt64(), scale);
  }

  void add_scaled_word(int scale) {
    as_.copy(eax, in_.rs1);
    add_to_second(rax, scale);
  }

  void add_to_second(const Reg64& index, int scale) {
    const Reg32e sum = as_.destination(in_.rd, bits_);
    as_.lea(sum, ptr[as_.in_register(in_.rs2, bits_, rcx).cvt64() + index * scale]);
    finish(sum);
  }

  void shift_unsigned_word() {
    as_.copy(eax, in_.rs1);
    as_.shl(rax, in_.imm);
    finish(rax);
  }

  void less_than(Mnemonic<const Operand&> set_if, bool with_immediate) {
    const Reg32e left = as_.in_register(in_.rs1, bits_, rax);
    as_.xor_(ecx, ecx);
    with_immediate ? as_.cmp(left, in_.imm) : as_.cmp(left, second());
    (as_.*set_if)(cl);
    as_.set(in_.rd, rcx);
  }

  void extend(IntoRegister mnemonic, int from_bits) {
    const Reg32e result = as_.destination(in_.rd, bits_);
    (as_.*mnemonic)(result, as_.in_register(in_.rs1, bits_, rax).changeBit(from_bits));
    finish(result);
  }

  bool count(IntoRegister mnemonic) {
    if (!__builtin_cpu_supports("bmi2")) return false;  // Every such host has the three counting instructions too.
    const Reg32e result = as_.destination(in_.rd, bits_);
    (as_.*mnemonic)(result, as_.source(in_.rs1, bits_));
    finish(result);
    return true;
  }

  // For instructions that use rdx:rax, with rs1 in rax and rs2 in rcx. A guest register lives in rdx.
  void with_wide_accumulator(const Reg64& result, auto compute) {
    as_.copy(scratch(rax), in_.rs1);
    as_.push(rdx);
    compute();
    if (result != rax) as_.mov(scratch(rax), scratch(result));
    as_.pop(rdx);
    finish(scratch(rax));
  }

  void multiply_high(bool is_signed) {
    as_.copy(scratch(rcx), in_.rs2);
    with_wide_accumulator(rdx, [&] { is_signed ? as_.imul(scratch(rcx)) : as_.mul(scratch(rcx)); });
  }

  void divide(bool is_signed, const Reg64& result) {
    // The host would trap on a divisor of 0, and can on -1.
    as_.copy(scratch(rcx), in_.rs2);
    as_.lea(scratch(rax), ptr[rcx + 1]);
    as_.cmp(scratch(rax), 1);
    as_.jbe(unusual_());
    with_wide_accumulator(result, [&] {
      if (is_signed) {
        bits_ == 64 ? as_.cqo() : as_.cdq();
        as_.idiv(scratch(rcx));
      } else {
        as_.xor_(edx, edx);
        as_.div(scratch(rcx));
      }
    });
  }

  Assembler& as_;
  const Op& op_;
  Instruction in_;
  const Isa& isa_;
  const Unusual& unusual_;
  unsigned bits_;
};

}  // namespace

bool emit_integer(Assembler& as, const Op& op, const Isa& isa, const Unusual& unusual) {
  return IntegerEmitter(as, op, isa, unusual).emit();
}

}  // namespace weir::iss::x86

#endif
