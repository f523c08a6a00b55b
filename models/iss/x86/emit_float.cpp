#ifdef __x86_64__

#include "iss/bits.hpp"
#include "iss/fp/format.hpp"
#include "iss/x86/block_emitter.hpp"

namespace weir::iss::x86 {
namespace {

using namespace Xbyak::util;  // NOLINT(google-build-using-namespace): the names of the host's registers

// The host's FPU gives RISC-V's result and needs no flags read back, as long as rounding is to nearest, inexact has
// been raised already and the result is an ordinary number. All else is unusual.
class FloatEmitter {
 public:
  FloatEmitter(Assembler& as, const Op& op, const Isa& isa, const Unusual& unusual)
      : as_(as), in_(op.instruction), xlen_(isa.xlen()), unusual_(unusual), is_double_(field(in_.bits, 25, 25) != 0) {}

  bool emit() {
    using A = Assembler;
    // clang-format off
    switch (in_.opcode) {
      using enum Opcode;
      case fadd_s: return arithmetic(&A::addss, Tiny::is_exact);
      case fadd_d: return arithmetic(&A::addsd, Tiny::is_exact);
      case fsub_s: return arithmetic(&A::subss, Tiny::is_exact);
      case fsub_d: return arithmetic(&A::subsd, Tiny::is_exact);
      case fmul_s: return arithmetic(&A::mulss, Tiny::may_underflow);
      case fmul_d: return arithmetic(&A::mulsd, Tiny::may_underflow);
      case fdiv_s: return arithmetic(&A::divss, Tiny::may_underflow);
      case fdiv_d: return arithmetic(&A::divsd, Tiny::may_underflow);
      case fsqrt_s: return square_root(&A::sqrtss);
      case fsqrt_d: return square_root(&A::sqrtsd);
      case fmadd_s: return fused(&A::vfmadd213ss);
      case fmadd_d: return fused(&A::vfmadd213sd);
      case fmsub_s: return fused(&A::vfmsub213ss);
      case fmsub_d: return fused(&A::vfmsub213sd);
      case fnmsub_s: return fused(&A::vfnmadd213ss);
      case fnmsub_d: return fused(&A::vfnmadd213sd);
      case fnmadd_s: return fused(&A::vfnmsub213ss);
      case fnmadd_d: return fused(&A::vfnmsub213sd);
      case feq_s: case feq_d: return compare(&A::sete);
      case flt_s: case flt_d: return compare(&A::setb);
      case fle_s: case fle_d: return compare(&A::setbe);
      case fsgnj_s: case fsgnj_d: return copy_with_sign(nullptr);
      case fsgnjn_s: case fsgnjn_d: return copy_with_sign(&A::btc);
      case fsgnjx_s: case fsgnjx_d: return copy_with_sign(&A::btr);
      case fcvt_s_w: case fcvt_d_w: return from_integer(32);
      case fcvt_s_l: case fcvt_d_l: return from_integer(64);
      case fcvt_w_s: case fcvt_w_d: return truncate(32);
      case fcvt_l_s: case fcvt_l_d: return truncate(64);
      case fmv_x_d: case fmv_d_x: return move();
      default: return false;
    }
    // clang-format on
  }

 private:
  template <typename... Operands>
  using Mnemonic = void (Xbyak::CodeGenerator::*)(Operands...);
  using Xmm = Xbyak::Xmm;
  enum class Tiny { is_exact, may_underflow };

  unsigned rounding() const { return field(in_.bits, 14, 12); }

  // Returns false, having emitted nothing, if the instruction names another mode.
  bool require_host_rounding() {
    constexpr unsigned kDynamic = 7;
    if (rounding() != 0 && rounding() != kDynamic) return false;
    require_inexact();
    if (rounding() == kDynamic && as_.known.learn(Knowledge::rounds_to_nearest)) {
      as_.cmp(byte[as_.in_state(offsetof(State, float_rounding))], 0);
      as_.jne(unusual_());
    }
    return true;
  }

  void require_inexact() {
    require_dirty_floats(as_, unusual_);
    if (!as_.known.learn(Knowledge::inexact)) return;
    as_.test(byte[as_.in_state(offsetof(State, float_flags))], fp::kInexact);
    as_.jz(unusual_());
  }

  Xbyak::Address operand(unsigned guest) {
    if (!is_double_ && !as_.known.is_narrow(guest)) {
      as_.known.narrow |= Knowledge::bit(guest);
      as_.cmp(dword[as_.home_of(guest) + 4], -1);  // NaN boxing
      as_.jne(unusual_());
    }
    return ptr[as_.home_of(guest)];
  }

  void load(const Xmm& to, unsigned guest) {
    is_double_ ? as_.movsd(to, operand(guest)) : as_.movss(to, operand(guest));
  }

  void store_result() {
    as_.known.forget(in_.rd);
    if (is_double_) return as_.movsd(qword[as_.home_of(in_.rd)], xmm0);
    as_.known.narrow |= Knowledge::bit(in_.rd);
    as_.pcmpeqd(xmm1, xmm1);
    as_.movss(xmm1, xmm0);
    as_.movq(qword[as_.home_of(in_.rd)], xmm1);
  }

  bool finish_if_ordinary(Tiny tiny) {
    const unsigned infinite = is_double_ ? 0x7ff : 0xff;
    const unsigned least = tiny == Tiny::is_exact ? 0 : 2;
    is_double_ ? as_.movq(rax, xmm0) : as_.movd(eax, xmm0);
    as_.shr(rax, is_double_ ? fp::Double::kFractionBits : fp::Single::kFractionBits);
    as_.and_(eax, infinite);
    if (least != 0) as_.sub(eax, least);
    as_.cmp(eax, infinite - least);
    as_.jae(unusual_());
    store_result();
    return true;
  }

  bool arithmetic(Mnemonic<const Xmm&, const Operand&> mnemonic, Tiny tiny) {
    if (!require_host_rounding()) return false;
    load(xmm0, in_.rs1);
    (as_.*mnemonic)(xmm0, operand(in_.rs2));
    return finish_if_ordinary(tiny);
  }

  bool square_root(Mnemonic<const Xmm&, const Operand&> mnemonic) {
    if (!require_host_rounding()) return false;
    load(xmm0, in_.rs1);
    (as_.*mnemonic)(xmm0, xmm0);
    return finish_if_ordinary(Tiny::is_exact);
  }

  bool fused(Mnemonic<const Xmm&, const Xmm&, const Operand&> mnemonic) {
    if (!__builtin_cpu_supports("fma") || !require_host_rounding()) return false;
    load(xmm0, in_.rs1);
    load(xmm1, in_.rs2);
    (as_.*mnemonic)(xmm0, xmm1, operand(in_.rs3));
    return finish_if_ordinary(Tiny::may_underflow);
  }

  bool compare(Mnemonic<const Operand&> set_if) {
    require_dirty_floats(as_, unusual_);
    load(xmm0, in_.rs1);
    as_.xor_(eax, eax);
    is_double_ ? as_.ucomisd(xmm0, operand(in_.rs2)) : as_.ucomiss(xmm0, operand(in_.rs2));
    as_.jp(unusual_());
    (as_.*set_if)(al);
    as_.set(in_.rd, rax);
    return true;
  }

  // fmv, fneg and fabs: the forms that name one register twice.
  bool copy_with_sign(Mnemonic<const Operand&, uint8_t> change_bit) {
    if (in_.rs1 != in_.rs2) return false;
    require_dirty_floats(as_, unusual_);
    as_.mov(rax, operand(in_.rs1));
    if (change_bit != nullptr) (as_.*change_bit)(rax, is_double_ ? 63 : 31);
    as_.set(in_.rd, rax);
    return true;
  }

  bool from_integer(unsigned bits) {
    if (!require_host_rounding()) return false;
    as_.xorps(xmm0, xmm0);
    const Reg32e value = as_.in_register(in_.rs1, bits, rax);
    is_double_ ? as_.cvtsi2sd(xmm0, value) : as_.cvtsi2ss(xmm0, value);
    store_result();
    return true;
  }

  bool truncate(unsigned bits) {
    if (rounding() != static_cast<unsigned>(fp::Rounding::toward_zero)) return false;
    require_inexact();
    const Reg32e result = Assembler::sized(rax, bits);
    is_double_ ? as_.cvttsd2si(result, operand(in_.rs1)) : as_.cvttss2si(result, operand(in_.rs1));
    as_.cmp(result, 1);  // Overflows only for the least integer, which the host gives for anything out of range.
    as_.jo(unusual_());
    if (bits < xlen_) as_.cdqe();
    as_.set(in_.rd, rax);
    return true;
  }

  bool move() {
    require_dirty_floats(as_, unusual_);
    as_.set(in_.rd, as_.in_register(in_.rs1, 64, rax));
    return true;
  }

  Assembler& as_;
  const Instruction& in_;
  const unsigned xlen_;
  const Unusual& unusual_;
  const bool is_double_;
};

}  // namespace

void require_dirty_floats(Assembler& as, const Unusual& unusual) {
  if (!as.known.learn(Knowledge::floats_dirty)) return;
  as.cmp(byte[as.in_state(offsetof(State, float_status))], static_cast<uint8_t>(FloatStatus::dirty));
  as.jne(unusual());
}

bool emit_float(Assembler& as, const Op& op, const Isa& isa, const Unusual& unusual) {
  return FloatEmitter(as, op, isa, unusual).emit();
}

}  // namespace weir::iss::x86

#endif
