#ifdef __x86_64__

#include <utility>

#include "iss/semantics/cryptography.hpp"
#include "iss/x86/block_emitter.hpp"

namespace weir::iss::x86 {
namespace {

using namespace Xbyak::util;  // NOLINT(google-build-using-namespace): the names of the host's registers

class IntegerEmitter {
 public:
  IntegerEmitter(Assembler& as, const Op& op, const Isa& isa, const Unusual& unusual)
      : as_(as), op_(op), in_(op.instruction), isa_(isa), unusual_(unusual), bits_(isa.xlen()) {}

  bool emit() {
    const bool is_narrow = gives_narrow_result();
    if (!emit_by_opcode()) return false;
    if (is_narrow) as_.known.narrow |= Knowledge::bit(in_.rd);
    return true;
  }

 private:
  bool emit_by_opcode() {
    using A = Assembler;
    // clang-format off
    switch (in_.opcode) {
      using enum Opcode;
      case lui: as_.set_constant(in_.rd, isa_.wrap(in_.imm), rax); break;
      case auipc: as_.set_constant(in_.rd, isa_.wrap(op_.pc + in_.imm), rax); break;
      case addi: add_immediate(); break;
      case addiw: word().add_immediate(); break;
      case xori: bitwise().immediate(&A::xor_); break;
      case ori: bitwise().immediate(&A::or_); break;
      case andi: bitwise().immediate(&A::and_); break;
      case slti: less_than(&A::setl, true); break;
      case sltiu: less_than(&A::setb, true); break;
      case slt: less_than(&A::setl, false); break;
      case sltu: less_than(&A::setb, false); break;
      case add: add_scaled(1); break;
      case addw: word().add_scaled(1); break;
      case sub: binary(&A::sub); break;
      case subw: word().binary(&A::sub); break;
      case xor_: bitwise().commuted().binary(&A::xor_); break;
      case or_: bitwise().commuted().binary(&A::or_); break;
      case and_: bitwise().commuted().binary(&A::and_); break;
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
      case bclr: change_bit(&A::btr); break;
      case binv: change_bit(&A::btc); break;
      case bset: change_bit(&A::bts); break;
      case bclri: change_fixed_bit(&A::btr); break;
      case binvi: change_fixed_bit(&A::btc); break;
      case bseti: change_fixed_bit(&A::bts); break;
      case bext: case bexti: extract_bit(); break;
      case czero_eqz: zero_if(&A::cmovz); break;
      case czero_nez: zero_if(&A::cmovnz); break;
      case clmul: case clmulh: return multiply_without_carry();
      case sha256sum0: word().sigma(sha256::sum0); break;
      case sha256sum1: word().sigma(sha256::sum1); break;
      case sha256sig0: word().sigma(sha256::sig0); break;
      case sha256sig1: word().sigma(sha256::sig1); break;
      case sha512sum0: sigma(sha512::sum0); break;
      case sha512sum1: sigma(sha512::sum1); break;
      case sha512sig0: sigma(sha512::sig0); break;
      case sha512sig1: sigma(sha512::sig1); break;
      default: return false;
    }
    // clang-format on
    return true;
  }

  template <typename... Operands>
  using Mnemonic = void (Xbyak::CodeGenerator::*)(Operands...);
  using TwoOperands = Mnemonic<const Operand&, const Operand&>;
  using IntoRegister = Mnemonic<const Xbyak::Reg&, const Operand&>;

  // Computes in 32 bits, and extends the sign of the result.
  IntegerEmitter& word() {
    bits_ = 32;
    return *this;
  }

  bool has_narrow_sources() const { return as_.known.is_narrow(in_.rs1) && as_.known.is_narrow(in_.rs2); }
  // Its result has no bit set from the 31st on, so a 32-bit instruction of the host leaves all of it right.
  bool is_small() const {
    return (in_.opcode == Opcode::andi && in_.imm >= 0) || (in_.opcode == Opcode::srliw && in_.imm != 0);
  }

  bool gives_narrow_result() const {
    // clang-format off
    switch (in_.opcode) {
      using enum Opcode;
      case slt: case sltu: case slti: case sltiu: return true;
      case xori: case ori: case andi: case srliw: case xor_: case or_: case and_: case srai: return is_small() || has_narrow_sources();
      case addi: return in_.imm == 0 && has_narrow_sources();
      case add: return (in_.rs1 == 0 || in_.rs2 == 0) && has_narrow_sources();
      default: return false;
    }
    // clang-format on
  }

  // Works on words if that spares it from extending its sources.
  IntegerEmitter& bitwise() {
    const bool would_extend = as_.known.is_unextended(in_.rs1) || as_.known.is_unextended(in_.rs2);
    return is_small() || (has_narrow_sources() && would_extend) ? word() : *this;
  }

  IntegerEmitter& commuted() {
    if (in_.rd == in_.rs2) std::swap(in_.rs1, in_.rs2);
    return *this;
  }

  Reg32e scratch(const Reg64& host) const { return Assembler::sized(host, bits_); }
  const Operand& second() const { return as_.source(in_.rs2, bits_); }

  void finish(const Reg32e& result) {
    bits_ == isa_.xlen() || is_small() ? as_.set(in_.rd, result) : as_.set_word(in_.rd, result);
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
    as_.xor_(as_.spare().cvt32(), ecx);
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

  // On a register, the host too takes the bit's number modulo the width.
  void change_bit(Mnemonic<const Operand&, const Xbyak::Reg&> mnemonic) {
    as_.copy(scratch(rcx), in_.rs2);
    in_place([&](const Reg32e& value) { (as_.*mnemonic)(value, scratch(rcx)); });
  }

  void change_fixed_bit(Mnemonic<const Operand&, uint8_t> mnemonic) {
    in_place([&](const Reg32e& value) { (as_.*mnemonic)(value, in_.imm); });
  }

  void extract_bit() {
    if (in_.opcode == Opcode::bext) as_.copy(ecx, in_.rs2);
    in_place([&](const Reg32e& value) {
      in_.opcode == Opcode::bext ? as_.shr(value, cl) : as_.shr(value, in_.imm);
      as_.and_(value, 1);
    });
  }

  void zero_if(IntoRegister move_if) {
    as_.copy(scratch(rcx), in_.rs2);
    in_place([&](const Reg32e& value) {
      as_.test(scratch(rcx), scratch(rcx));
      as_.mov(ecx, 0);  // which leaves the flags alone
      (as_.*move_if)(value, scratch(rcx));
    });
  }

  bool multiply_without_carry() {
    if (!__builtin_cpu_supports("pclmul") || !__builtin_cpu_supports("avx")) return false;
    as_.copy(scratch(rax), in_.rs1);
    as_.copy(scratch(rcx), in_.rs2);
    as_.vmovq(xmm0, rax);
    as_.vmovq(xmm1, rcx);
    as_.vpclmulqdq(xmm0, xmm0, xmm1, 0);
    if (in_.opcode == Opcode::clmulh) as_.vpsrldq(xmm0, xmm0, bits_ / 8);
    bits_ == 64 ? as_.vmovq(rax, xmm0) : as_.vmovd(eax, xmm0);
    finish(scratch(rax));
    return true;
  }

  // Rotations can be nested, so two registers are enough.
  void sigma(const Sigma& function) {
    const Reg32e result = scratch(rax), input = scratch(rcx);
    as_.copy(input, in_.rs1);
    as_.mov(result, input);
    as_.ror(result, function.second - function.first);
    as_.xor_(result, input);
    as_.ror(result, function.first);
    function.shifts ? as_.shr(input, function.third) : as_.ror(input, function.third);
    as_.xor_(result, input);
    finish(result);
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

// Without Zba, RV64 extends a word with zeros by two shifts.
bool emit_integer_pair(Assembler& as, const Op& op, const Isa& isa) {
  const Instruction& left = op.instruction;
  if (isa.xlen() != 64 || left.opcode != Opcode::slli || left.imm != 32) return false;
  const Instruction& right = (&op)[1].instruction;
  if (right.opcode != Opcode::srli || right.rs1 != left.rd || right.rd != left.rd || right.imm > 32) return false;
  const Reg32e result = as.destination(left.rd, 32);
  as.mov(result, as.source(left.rs1, 32));
  if (right.imm != 32) as.shl(result.cvt64(), 32 - right.imm);
  as.set(left.rd, result);
  return true;
}

}  // namespace weir::iss::x86

#endif
