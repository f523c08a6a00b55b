#ifdef __x86_64__

#include "iss/bits.hpp"
#include "iss/csr_numbers.hpp"
#include "iss/fp/format.hpp"
#include "iss/x86/block_emitter.hpp"

namespace weir::iss::x86 {
namespace {

using namespace Xbyak::util;  // NOLINT(google-build-using-namespace): the names of the host's registers

// The host's FPU gives RISC-V's result and needs no flags read back, as long as rounding is to nearest, inexact has
// been raised already and the result is an ordinary number. All else is unusual. A single's result takes its NaN box
// from the first operand.
class FloatEmitter {
 public:
  FloatEmitter(Assembler& as, const Op& op, const Isa& isa, const Unusual& unusual, const SecondLook& second_look)
      : as_(as),
        in_(op.instruction),
        xlen_(isa.xlen()),
        unusual_(unusual),
        second_look_(second_look),
        is_double_(field(in_.bits, 25, 25) != 0) {}

  bool emit() {
    using A = Assembler;
    // clang-format off
    switch (in_.opcode) {
      using enum Opcode;
      case fadd_s: return arithmetic(&A::vaddss, {});
      case fadd_d: return arithmetic(&A::vaddsd, {});
      case fsub_s: return arithmetic(&A::vsubss, {});
      case fsub_d: return arithmetic(&A::vsubsd, {});
      case fmul_s: return arithmetic(&A::vmulss, {in_.rs1, in_.rs2});
      case fmul_d: return arithmetic(&A::vmulsd, {in_.rs1, in_.rs2});
      case fdiv_s: return arithmetic(&A::vdivss, {in_.rs1});
      case fdiv_d: return arithmetic(&A::vdivsd, {in_.rs1});
      case fsqrt_s: case fsqrt_d: return square_root();
      case fmadd_s: return fused(&A::vfmadd231ss);
      case fmadd_d: return fused(&A::vfmadd231sd);
      case fmsub_s: return fused(&A::vfmsub231ss);
      case fmsub_d: return fused(&A::vfmsub231sd);
      case fnmsub_s: return fused(&A::vfnmadd231ss);
      case fnmsub_d: return fused(&A::vfnmadd231sd);
      case fnmadd_s: return fused(&A::vfnmsub231ss);
      case fnmadd_d: return fused(&A::vfnmsub231sd);
      case fmin_s: return choose(&A::vminss, &A::vorps);
      case fmin_d: return choose(&A::vminsd, &A::vorps);
      case fmax_s: return choose(&A::vmaxss, &A::vandps);
      case fmax_d: return choose(&A::vmaxsd, &A::vandps);
      case feq_s: case feq_d: return compare(&A::sete);
      case flt_s: case flt_d: return compare(&A::setb);
      case fle_s: case fle_d: return compare(&A::setbe);
      case fsgnj_s: case fsgnj_d: return inject_sign(Sign::second);
      case fsgnjn_s: case fsgnjn_d: return inject_sign(Sign::not_second);
      case fsgnjx_s: case fsgnjx_d: return inject_sign(Sign::product);
      case fcvt_s_w: case fcvt_d_w: return from_integer(32);
      case fcvt_s_l: case fcvt_d_l: return from_integer(64);
      case fcvt_w_s: case fcvt_w_d: return truncate(32);
      case fcvt_l_s: case fcvt_l_d: return truncate(64);
      case fcvt_s_d: case fcvt_d_s: return convert();
      case fmv_x_d: case fmv_d_x: return move();
      case csrrs: case csrrw: return keep_flags();
      default: return false;
    }
    // clang-format on
  }

 private:
  template <typename... Operands>
  using Mnemonic = void (Xbyak::CodeGenerator::*)(Operands...);
  using Xmm = Xbyak::Xmm;
  using Binary = Mnemonic<const Xmm&, const Operand&, const Operand&>;
  enum class Sign { second, not_second, product };

  unsigned rounding() const { return field(in_.bits, 14, 12); }
  Xbyak::RegExp flags() const { return as_.in_state(offsetof(State, float_flags)); }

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
    as_.test(byte[flags()], fp::kInexact);
    as_.jz(unusual_());
  }

  void require_box(unsigned guest) {
    if (reads_double_ || as_.known.is_narrow(guest)) return;
    as_.known.narrow |= Knowledge::bit(guest);
    as_.cmp(dword[as_.home_of(guest) + 4], -1);
    as_.jne(unusual_());
  }

  // Call this before operand(), since it may take the place of another copy.
  Xmm in_register(unsigned guest) {
    require_box(guest);
    return as_.float_in_register(guest);
  }

  const Operand& operand(unsigned guest) {
    require_box(guest);
    return as_.float_source(guest);
  }

  bool set_result() {
    as_.set_float(in_.rd, xmm0);
    if (!is_double_) as_.known.narrow |= Knowledge::bit(in_.rd);
    return true;
  }

  // A tiny result may have underflowed, unless there are no `factors` or one of them is zero. Nor has it if an addend
  // that is far from tiny has cancelled.
  bool finish_if_ordinary(const std::vector<unsigned>& factors, std::optional<unsigned> addend = {}) {
    as_.vptest(xmm0, ptr[rip + &as_.float_masks(is_double_).exponent]);  // CF for a huge result, and ZF for a tiny one
    if (factors.empty()) {
      as_.jc(unusual_());
      return set_result();
    }
    second_look_(
        [=, &as = as_, &slow = unusual_(), flags = flags(), bits = reads_double_ ? 64U : 32U](const Label& fine) {
          as.jc(slow);
          const Reg32e value = Assembler::sized(rax, bits);
          for (const unsigned factor : factors) {
            as.mov(value, ptr[as.home_of(factor)]);
            as.add(value, value);
            as.jz(fine);
          }
          if (addend) {
            as.test(byte[as.home_of(*addend) + (bits / 8 - 1)], 0x70);
            as.jnz(fine);
          }
          as.test(byte[flags], fp::kUnderflow);
          as.jnz(fine);
          as.jmp(slow);
        });
    return set_result();
  }

  bool arithmetic(Binary mnemonic, const std::vector<unsigned>& factors) {
    if (!require_host_rounding()) return false;
    const Xmm first = in_register(in_.rs1);
    (as_.*mnemonic)(xmm0, first, operand(in_.rs2));
    return finish_if_ordinary(factors);
  }

  bool square_root() {
    if (!require_host_rounding()) return false;
    const Xmm value = in_register(in_.rs1);
    is_double_ ? as_.vsqrtsd(xmm0, value, value) : as_.vsqrtss(xmm0, value, value);
    return finish_if_ordinary({});
  }

  bool fused(Mnemonic<const Xmm&, const Xmm&, const Operand&> mnemonic) {
    if (!require_host_rounding()) return false;
    require_box(in_.rs3);
    as_.copy_float(xmm0, in_.rs3);
    const Xmm first = in_register(in_.rs1);
    (as_.*mnemonic)(xmm0, first, operand(in_.rs2));
    return finish_if_ordinary({in_.rs1, in_.rs2}, in_.rs3);
  }

  void require_order() {
    require_dirty_floats(as_, unusual_);
    const Xmm first = in_register(in_.rs1);
    const Operand& second = operand(in_.rs2);
    is_double_ ? as_.vucomisd(first, second) : as_.vucomiss(first, second);
    as_.jp(unusual_());
  }

  // The host picks the second of two zeros, whatever their signs.
  bool choose(Binary pick, Binary merge) {
    require_order();
    const Xmm first = in_register(in_.rs1);
    as_.copy_float(xmm1, in_.rs2);
    (as_.*pick)(xmm0, first, xmm1);
    (as_.*pick)(xmm1, xmm1, first);
    (as_.*merge)(xmm0, xmm0, xmm1);
    return set_result();
  }

  bool compare(Mnemonic<const Operand&> set_if) {
    as_.xor_(eax, eax);
    require_order();
    (as_.*set_if)(al);
    as_.set(in_.rd, rax);
    return true;
  }

  bool inject_sign(Sign sign) {
    require_dirty_floats(as_, unusual_);
    const Xmm first = in_register(in_.rs1);
    require_box(in_.rs2);
    as_.copy_float(xmm0, in_.rs2);
    if (sign == Sign::second && in_.rs1 == in_.rs2) return set_result();
    const Xbyak::Address mask = ptr[rip + &as_.float_masks(is_double_).sign];
    if (sign != Sign::product) as_.vxorps(xmm0, xmm0, first);
    sign == Sign::not_second ? as_.vandnps(xmm0, xmm0, mask) : as_.vandps(xmm0, xmm0, mask);
    as_.vxorps(xmm0, xmm0, first);
    return set_result();
  }

  bool from_integer(unsigned bits) {
    if (!require_host_rounding()) return false;
    as_.vpcmpeqd(xmm0, xmm0, xmm0);
    const Reg32e value = as_.in_register(in_.rs1, bits, rax);
    is_double_ ? as_.vcvtsi2sd(xmm0, xmm0, value) : as_.vcvtsi2ss(xmm0, xmm0, value);
    return set_result();
  }

  bool convert() {
    if (!require_host_rounding()) return false;
    reads_double_ = !is_double_;
    const Xmm value = in_register(in_.rs1);
    as_.vpcmpeqd(xmm0, xmm0, xmm0);
    is_double_ ? as_.vcvtss2sd(xmm0, xmm0, value) : as_.vcvtsd2ss(xmm0, xmm0, value);
    return is_double_ ? finish_if_ordinary({}) : finish_if_ordinary({in_.rs1});
  }

  bool truncate(unsigned bits) {
    if (rounding() != static_cast<unsigned>(fp::Rounding::toward_zero)) return false;
    require_inexact();
    const Reg32e result = Assembler::sized(rax, bits);
    const Xmm value = in_register(in_.rs1);
    if (bits == 32) {
      is_double_ ? as_.vcvttsd2si(eax, value) : as_.vcvttss2si(eax, value);
    } else {
      is_double_ ? as_.vcvttsd2si(rax, value) : as_.vcvttss2si(rax, value);
    }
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

  // frflags and fsflags, with which compilers surround each quiet comparison.
  bool keep_flags() {
    constexpr unsigned kAllFlags = 31;
    const bool writes = in_.opcode == Opcode::csrrw;
    if (in_.imm != csr::fflags || (writes ? in_.rd != kSinkRegister : in_.rs1 != 0)) return false;
    require_dirty_floats(as_, unusual_);
    if (writes) {
      as_.copy(eax, in_.rs1);
      as_.and_(eax, kAllFlags);
      as_.mov(dword[flags()], eax);
      as_.known.facts &= ~Knowledge::bit(Knowledge::inexact);
    } else {
      as_.mov(eax, dword[flags()]);
      as_.set(in_.rd, rax);
    }
    return true;
  }

  Assembler& as_;
  const Instruction& in_;
  const unsigned xlen_;
  const Unusual& unusual_;
  const SecondLook& second_look_;
  const bool is_double_;
  bool reads_double_ = is_double_;
};

}  // namespace

bool has_floats() { return __builtin_cpu_supports("fma"); }

void require_dirty_floats(Assembler& as, const Unusual& unusual) {
  if (!as.known.learn(Knowledge::floats_dirty)) return;
  as.cmp(byte[as.in_state(offsetof(State, float_status))], static_cast<uint8_t>(FloatStatus::dirty));
  as.jne(unusual());
}

bool emit_float(Assembler& as, const Op& op, const Isa& isa, const Unusual& unusual, const SecondLook& second_look) {
  return has_floats() && FloatEmitter(as, op, isa, unusual, second_look).emit();
}

}  // namespace weir::iss::x86

#endif
