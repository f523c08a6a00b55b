#pragma once

#include "iss/bits.hpp"
#include "iss/fp/soft_float.hpp"
#include "iss/semantics/memory_step.hpp"

namespace weir::iss {

// What F and D add to the arithmetic of fp/: NaN boxing, the choice of rounding mode, and mstatus.FS.
// Any instruction that can change a float register or a flag marks the state dirty.
struct FloatStep : MemoryStep {
  using Single = fp::Single;
  using Double = fp::Double;

  template <typename F>
  Next float_load() const {
    return enter() ? load_from<fp::Bits<F>, uint64_t, kBox<F>>(address()) : hart.reject(op);
  }

  template <typename F>
  Next float_store() const {
    return enabled() ? store_to<fp::Bits<F>>(address()) : hart.reject(op);
  }

  template <typename F, auto Operation>
  Next rounded() const {
    return enter_rounding() ? set_float<F>(Operation(fa<F>(), fb<F>(), rounding(), flags())) : hart.reject(op);
  }

  template <typename F, auto Operation>
  Next fused() const {
    if (!enter_rounding()) return hart.reject(op);
    const auto addend = unbox<F>(hart.state.registers[op->instruction.rs3]);
    return set_float<F>(Operation(fa<F>(), fb<F>(), addend, rounding(), flags()));
  }

  template <typename F>
  Next float_sqrt() const {
    return enter_rounding() ? set_float<F>(fp::sqrt<F>(fa<F>(), rounding(), flags())) : hart.reject(op);
  }

  template <typename F, auto Operation>
  Next choose() const {
    return enter() ? set_float<F>(Operation(fa<F>(), fb<F>(), flags())) : hart.reject(op);
  }

  template <typename F, auto Operation>
  Next compare() const {
    return enter() ? set_integer(Operation(fa<F>(), fb<F>(), flags())) : hart.reject(op);
  }

  template <typename F>
  Next inject_sign(auto sign_from) const {
    return enter() ? set_float<F>(F::magnitude(fa<F>()) | (sign_from(fa<F>(), fb<F>()) & F::kSign)) : hart.reject(op);
  }

  template <typename F>
  Next classify() const {
    return enabled() ? set_integer(fp::classify<F>(fa<F>())) : hart.reject(op);
  }

  template <typename F, typename Integer>
  Next to_integer() const {
    if (!enter_rounding()) return hart.reject(op);
    return set_integer(
        static_cast<std::make_signed_t<Integer>>(fp::to_integer<F, Integer>(fa<F>(), rounding(), flags())));
  }

  template <typename F, typename Integer>
  Next from_integer() const {
    if (!enter_rounding()) return hart.reject(op);
    return set_float<F>(fp::from_integer<F>(static_cast<Integer>(rs1()), rounding(), flags()));
  }

  template <typename To, typename From>
  Next convert() const {
    return enter_rounding() ? set_float<To>(fp::convert<To, From>(fa<From>(), rounding(), flags())) : hart.reject(op);
  }

  template <typename F>
  Next move_from_float() const {
    return enabled() ? set_integer(static_cast<std::make_signed_t<fp::Bits<F>>>(rs1())) : hart.reject(op);
  }

  template <typename F>
  Next move_to_float() const {
    return enter() ? set_float<F>(static_cast<fp::Bits<F>>(rs1())) : hart.reject(op);
  }

 private:
  // The bits above a narrower value, which must all be set.
  template <typename F>
  static constexpr uint64_t kBox = ~uint64_t{std::numeric_limits<fp::Bits<F>>::max()};

  template <typename F>
  static fp::Bits<F> unbox(uint64_t value) {
    return (value & kBox<F>) == kBox<F> ? static_cast<fp::Bits<F>>(value) : F::kCanonicalNan;
  }
  template <typename F>
  fp::Bits<F> fa() const {
    return unbox<F>(rs1());
  }
  template <typename F>
  fp::Bits<F> fb() const {
    return unbox<F>(rs2());
  }

  template <typename F>
  Next set_float(fp::Bits<F> value) const {
    rd() = value | kBox<F>;
    return op + 1;
  }
  Next set_integer(int64_t value) const {
    rd() = hart.isa().wrap(value);
    return op + 1;
  }

  Address address() const { return hart.isa().wrap(rs1() + op->instruction.imm); }
  fp::Flags& flags() const { return hart.state.float_flags; }
  fp::Rounding rounding() const {
    constexpr unsigned kDynamic = 7;
    const unsigned mode = field(op->instruction.bits, 14, 12);
    return static_cast<fp::Rounding>(mode == kDynamic ? hart.state.float_rounding : mode);
  }

  bool enabled() const { return hart.state.float_status != FloatStatus::off; }
  bool enter() const {
    if (!enabled()) return false;
    hart.state.float_status = FloatStatus::dirty;
    return true;
  }
  bool enter_rounding() const { return rounding() <= fp::Rounding::nearest_away && enter(); }
};

}  // namespace weir::iss
