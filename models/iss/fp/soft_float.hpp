// The arithmetic of RISC-V's F and D extensions as pure functions on bit patterns, such as
// `fp::add<fp::Double>(a, b, mode, flags)`. NaN results are canonical, and tininess is detected after rounding.
//
// Pass the guest's accrued flags, not a cleared word. Once inexact is among them, rounding to nearest can raise nothing
// new unless the result is tiny, infinite or a NaN, so the host's FPU does the work. That assumes the default
// floating-point environment: round to nearest, and subnormals not flushed.
#pragma once

#include <bit>
#include <cfloat>
#include <cmath>
#include <concepts>
#include <cstdint>
#include <limits>
#include <type_traits>

#include "iss/fp/exact.hpp"
#include "iss/fp/format.hpp"

namespace weir::fp {
namespace detail {

// Excess precision would round twice.
inline constexpr bool kHostRoundsOnce = FLT_EVAL_METHOD == 0;

inline bool host_may_round(Rounding mode, Flags flags) {
  return kHostRoundsOnce && mode == Rounding::nearest_even && (flags & kInexact) != 0;
}

template <class F>
typename F::Host to_host(Bits<F> a) {
  return std::bit_cast<typename F::Host>(a);
}

template <class F>
Bits<F> from_host(typename F::Host value) {
  return std::bit_cast<Bits<F>>(value);
}

// The smallest normal number is left out, since a tiny value may have been rounded up to it.
template <class F>
bool is_ordinary(Bits<F> a) {
  return F::magnitude(a) > F::kMinNormal && F::is_finite(a);
}

// Whether the host's result for a * b, with or without an addend, raises nothing but inexact.
template <class F>
bool is_ordinary_product(Bits<F> result, Bits<F> a, Bits<F> b) {
  return is_ordinary<F>(result) || (F::is_finite(result) && (F::is_zero(a) || F::is_zero(b)));
}

template <class F>
Bits<F> pick(Bits<F> a, Bits<F> b, bool larger, Flags& flags) {
  if (F::is_nan(a) || F::is_nan(b)) [[unlikely]] {
    if (F::is_signaling(a) || F::is_signaling(b)) flags |= kInvalid;
    if (!F::is_nan(a)) return a;
    return F::is_nan(b) ? F::kCanonicalNan : b;
  }
  const bool a_is_less = F::is_negative(a ^ b) ? F::is_negative(a) : to_host<F>(a) < to_host<F>(b);  // -0 < +0
  return a_is_less == larger ? b : a;
}

}  // namespace detail

template <class F>
inline Bits<F> add(Bits<F> a, Bits<F> b, Rounding mode, Flags& flags) {
  if (detail::host_may_round(mode, flags)) [[likely]] {
    const Bits<F> result = detail::from_host<F>(detail::to_host<F>(a) + detail::to_host<F>(b));
    if (F::is_finite(result)) return result;  // a tiny sum is exact, so it does not underflow
  }
  return Exact<F>::add(a, b, mode, flags);
}

template <class F>
inline Bits<F> sub(Bits<F> a, Bits<F> b, Rounding mode, Flags& flags) {
  return add<F>(a, b ^ F::kSign, mode, flags);
}

template <class F>
inline Bits<F> mul(Bits<F> a, Bits<F> b, Rounding mode, Flags& flags) {
  if (detail::host_may_round(mode, flags)) [[likely]] {
    const Bits<F> result = detail::from_host<F>(detail::to_host<F>(a) * detail::to_host<F>(b));
    if (detail::is_ordinary_product<F>(result, a, b)) return result;
  }
  return Exact<F>::mul(a, b, mode, flags);
}

template <class F>
inline Bits<F> div(Bits<F> a, Bits<F> b, Rounding mode, Flags& flags) {
  if (detail::host_may_round(mode, flags)) [[likely]] {
    const Bits<F> result = detail::from_host<F>(detail::to_host<F>(a) / detail::to_host<F>(b));
    if (detail::is_ordinary<F>(result)) return result;
  }
  return Exact<F>::div(a, b, mode, flags);
}

template <class F>
inline Bits<F> sqrt(Bits<F> a, Rounding mode, Flags& flags) {
  if (detail::host_may_round(mode, flags) && a < F::kInfinity) [[likely]] {  // positive and finite
    return detail::from_host<F>(std::sqrt(detail::to_host<F>(a)));
  }
  return Exact<F>::sqrt(a, mode, flags);
}

// a * b + c, rounded once.
template <class F>
inline Bits<F> madd(Bits<F> a, Bits<F> b, Bits<F> c, Rounding mode, Flags& flags) {
  using detail::to_host;
  if (detail::host_may_round(mode, flags)) [[likely]] {
    const Bits<F> result = detail::from_host<F>(std::fma(to_host<F>(a), to_host<F>(b), to_host<F>(c)));
    if (detail::is_ordinary_product<F>(result, a, b)) return result;
  }
  return Exact<F>::madd(a, b, c, mode, flags);
}

// a * b - c
template <class F>
inline Bits<F> msub(Bits<F> a, Bits<F> b, Bits<F> c, Rounding mode, Flags& flags) {
  return madd<F>(a, b, c ^ F::kSign, mode, flags);
}

// -(a * b) + c
template <class F>
inline Bits<F> nmsub(Bits<F> a, Bits<F> b, Bits<F> c, Rounding mode, Flags& flags) {
  return madd<F>(a ^ F::kSign, b, c, mode, flags);
}

// -(a * b) - c
template <class F>
inline Bits<F> nmadd(Bits<F> a, Bits<F> b, Bits<F> c, Rounding mode, Flags& flags) {
  return madd<F>(a ^ F::kSign, b, c ^ F::kSign, mode, flags);
}

template <class F>
inline Bits<F> min(Bits<F> a, Bits<F> b, Flags& flags) {
  return detail::pick<F>(a, b, false, flags);
}

template <class F>
inline Bits<F> max(Bits<F> a, Bits<F> b, Flags& flags) {
  return detail::pick<F>(a, b, true, flags);
}

template <class F>
inline bool equal(Bits<F> a, Bits<F> b, Flags& flags) {
  if (F::is_signaling(a) || F::is_signaling(b)) flags |= kInvalid;
  return detail::to_host<F>(a) == detail::to_host<F>(b);
}

template <class F>
inline bool less(Bits<F> a, Bits<F> b, Flags& flags) {
  if (F::is_nan(a) || F::is_nan(b)) flags |= kInvalid;
  return detail::to_host<F>(a) < detail::to_host<F>(b);
}

template <class F>
inline bool less_equal(Bits<F> a, Bits<F> b, Flags& flags) {
  if (F::is_nan(a) || F::is_nan(b)) flags |= kInvalid;
  return detail::to_host<F>(a) <= detail::to_host<F>(b);
}

// The mask of `fclass`: bits 0 to 7 run from negative to positive infinity, then come signaling and quiet NaNs.
template <class F>
inline std::uint32_t classify(Bits<F> a) {
  if (F::is_nan(a)) return F::is_signaling(a) ? 1U << 8 : 1U << 9;
  const Bits<F> size = F::magnitude(a);
  const int rank = int{size > 0} + int{size >= F::kMinNormal} + int{size == F::kInfinity};
  return 1U << (F::is_negative(a) ? 3 - rank : 4 + rank);
}

// Saturates when out of range; a NaN gives the largest integer.
template <class F, std::integral Integer>
inline Integer to_integer(Bits<F> a, Rounding mode, Flags& flags) {
  using Host = typename F::Host;
  constexpr Integer kMin = std::numeric_limits<Integer>::min();
  constexpr Integer kMax = std::numeric_limits<Integer>::max();
  const Host value = detail::to_host<F>(a);
  if (mode == Rounding::toward_zero && value >= static_cast<Host>(kMin) && value < static_cast<Host>(kMax)) {
    const auto truncated = static_cast<Integer>(value);
    if (static_cast<Host>(truncated) != value) flags |= kInexact;
    return truncated;
  }
  constexpr IntegerRange kRange{-static_cast<std::uint64_t>(kMin), kMax};
  return static_cast<Integer>(Exact<F>::to_integer(a, kRange, mode, flags));
}

template <class F, std::integral Integer>
inline Bits<F> from_integer(Integer value, Rounding mode, Flags& flags) {
  bool negative = false;
  if constexpr (std::is_signed_v<Integer>) negative = value < 0;
  const auto extended = static_cast<std::uint64_t>(value);
  const std::uint64_t magnitude = negative ? -extended : extended;
  if (magnitude <= 2 * std::uint64_t{F::kMinNormal} || detail::host_may_round(mode, flags)) [[likely]] {
    return detail::from_host<F>(static_cast<typename F::Host>(value));
  }
  return Exact<F>::from_integer(negative, magnitude, mode, flags);
}

template <class To, class From>
inline Bits<To> convert(Bits<From> a, Rounding mode, Flags& flags) {
  constexpr bool kWidens = To::kFractionBits > From::kFractionBits;
  if (kWidens || detail::host_may_round(mode, flags)) [[likely]] {
    const Bits<To> result = detail::from_host<To>(static_cast<typename To::Host>(detail::to_host<From>(a)));
    if (detail::is_ordinary<To>(result) || From::is_zero(a)) return result;
  }
  return Exact<To>::template convert<From>(a, mode, flags);
}

}  // namespace weir::fp
