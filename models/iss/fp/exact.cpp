#include "iss/fp/exact.hpp"

#include <algorithm>
#include <bit>
#include <utility>

namespace weir::fp {
namespace {

__extension__ using Wide = unsigned __int128;
constexpr int kWideBits = 128;
// Where operands are aligned: below it is room for a whole product and guard bits, and above it for a carry.
constexpr int kAlignedWidth = 126;

// A finite number: significand * 2^exponent. Where bits were lost, the lowest one is set in their place.
struct Number {
  bool negative;
  Wide significand;
  int exponent;
};

int width(Wide value) {
  const auto high = static_cast<std::uint64_t>(value >> 64);
  return high != 0 ? 128 - std::countl_zero(high) : 64 - std::countl_zero(static_cast<std::uint64_t>(value));
}

Wide shift_right_sticky(Wide value, int count) {
  if (count >= kWideBits) return value != 0 ? 1 : 0;
  const Wide kept = value >> count;
  return kept | (kept << count != value ? 1 : 0);
}

Number aligned(Number n) {
  const int shift = kAlignedWidth - width(n.significand);
  return {n.negative, n.significand << shift, n.exponent - shift};
}

struct Rounded {
  Wide units;
  bool inexact;
};

// The magnitude as a whole number of units of 2^unit_exponent, which must fit in 126 bits.
Rounded round_to_units(const Number& n, int unit_exponent, Rounding mode) {
  const int shift = unit_exponent - n.exponent - 2;
  const Wide quarters = shift > 0 ? shift_right_sticky(n.significand, shift) : n.significand << -shift;
  const Wide units = quarters >> 2;
  const auto rest = static_cast<unsigned>(quarters & 3);
  if (rest == 0) return {units, false};

  bool away = false;
  switch (mode) {
    case Rounding::nearest_even:
      away = rest > 2 || (rest == 2 && (units & 1) != 0);
      break;
    case Rounding::nearest_away:
      away = rest >= 2;
      break;
    case Rounding::down:
      away = n.negative;
      break;
    case Rounding::up:
      away = !n.negative;
      break;
    case Rounding::toward_zero:
      break;
  }
  return {units + (away ? 1 : 0), true};
}

template <class F>
constexpr int kSubnormalExponent = 1 - F::kBias - F::kFractionBits;

template <class F>
Bits<F> with_sign(bool negative, Bits<F> magnitude) {
  return negative ? magnitude | F::kSign : magnitude;
}

template <class F>
Number unpack(Bits<F> a) {
  const auto field = static_cast<int>(F::magnitude(a) >> F::kFractionBits);
  const Bits<F> fraction = a & (F::kMinNormal - 1);
  if (field == 0) return {F::is_negative(a), fraction, kSubnormalExponent<F>};
  return {F::is_negative(a), fraction | F::kMinNormal, kSubnormalExponent<F> + field - 1};
}

template <class F>
Bits<F> overflowed(bool negative, Rounding mode, Flags& flags) {
  flags |= kOverflow | kInexact;
  const bool inward = mode == Rounding::toward_zero || mode == (negative ? Rounding::up : Rounding::down);
  return with_sign<F>(negative, inward ? F::kInfinity - 1 : F::kInfinity);
}

// Whether the number is below the normal range even after rounding to full precision.
template <class F>
bool is_tiny(const Number& n, int unit_exponent, Rounding mode) {
  if (unit_exponent >= kSubnormalExponent<F>) return false;
  const bool carries = round_to_units(n, unit_exponent, mode).units == Wide{F::kMinNormal} * 2;
  return unit_exponent + (carries ? 1 : 0) < kSubnormalExponent<F>;
}

template <class F>
Bits<F> pack(const Number& n, Rounding mode, Flags& flags) {
  if (n.significand == 0) return with_sign<F>(n.negative, 0);
  const int full_precision = n.exponent + width(n.significand) - 1 - F::kFractionBits;
  const int unit_exponent = std::max(full_precision, kSubnormalExponent<F>);
  const Rounded rounded = round_to_units(n, unit_exponent, mode);
  // The hidden bit, and any carry out of rounding, add into the exponent field.
  const Wide magnitude = (static_cast<Wide>(unit_exponent - kSubnormalExponent<F>) << F::kFractionBits) + rounded.units;
  if (magnitude >= F::kInfinity) return overflowed<F>(n.negative, mode, flags);
  if (rounded.inexact) flags |= is_tiny<F>(n, full_precision, mode) ? kInexact | kUnderflow : kInexact;
  return with_sign<F>(n.negative, static_cast<Bits<F>>(magnitude));
}

Number sum(Number a, Number b, Rounding mode) {
  if (a.significand == 0 && b.significand != 0) return b;
  if (b.significand == 0 && (a.significand != 0 || a.negative == b.negative)) return a;
  a = aligned(a);
  b = aligned(b);
  if (std::pair(a.exponent, a.significand) < std::pair(b.exponent, b.significand)) std::swap(a, b);
  const Wide smaller = shift_right_sticky(b.significand, a.exponent - b.exponent);
  const Wide total = a.negative == b.negative ? a.significand + smaller : a.significand - smaller;
  return {total == 0 ? mode == Rounding::down : a.negative, total, a.exponent};
}

Number product(const Number& a, const Number& b) {
  return {a.negative != b.negative, a.significand * b.significand, a.exponent + b.exponent};
}

Number quotient(Number a, const Number& b) {
  a = aligned(a);
  const Wide whole = a.significand / b.significand;
  const Wide sticky = whole * b.significand != a.significand ? 1 : 0;
  return {a.negative != b.negative, whole | sticky, a.exponent - b.exponent};
}

// Digit by digit, as on paper.
Number square_root(Number a) {
  a = aligned(a);
  const int odd = a.exponent & 1;
  Wide rest = a.significand << odd;
  Wide root = 0;
  for (Wide bit = Wide{1} << kAlignedWidth; bit != 0; bit >>= 2) {
    const Wide trial = root + bit;
    root >>= 1;
    if (rest >= trial) {
      rest -= trial;
      root += bit;
    }
  }
  return {false, root | (rest != 0 ? 1 : 0), (a.exponent - odd) / 2};
}

template <class F>
Bits<F> invalid(Flags& flags) {
  flags |= kInvalid;
  return F::kCanonicalNan;
}

// Whether any operand is a NaN; a signaling one raises the invalid flag.
template <class F, class... Operands>
bool any_nan(Flags& flags, Operands... operands) {
  if ((F::is_signaling(operands) || ...)) flags |= kInvalid;
  return (F::is_nan(operands) || ...);
}

template <class F>
bool is_infinity_times_zero(Bits<F> a, Bits<F> b) {
  return (F::is_infinite(a) && F::is_zero(b)) || (F::is_zero(a) && F::is_infinite(b));
}

}  // namespace

template <class F>
Bits<F> Exact<F>::add(Bits<F> a, Bits<F> b, Rounding mode, Flags& flags) {
  if (any_nan<F>(flags, a, b)) return F::kCanonicalNan;
  if (F::is_infinite(a)) return b == (a ^ F::kSign) ? invalid<F>(flags) : a;
  if (F::is_infinite(b)) return b;
  return pack<F>(sum(unpack<F>(a), unpack<F>(b), mode), mode, flags);
}

template <class F>
Bits<F> Exact<F>::mul(Bits<F> a, Bits<F> b, Rounding mode, Flags& flags) {
  if (any_nan<F>(flags, a, b)) return F::kCanonicalNan;
  if (is_infinity_times_zero<F>(a, b)) return invalid<F>(flags);
  if (F::is_infinite(a) || F::is_infinite(b)) return with_sign<F>(F::is_negative(a ^ b), F::kInfinity);
  return pack<F>(product(unpack<F>(a), unpack<F>(b)), mode, flags);
}

template <class F>
Bits<F> Exact<F>::div(Bits<F> a, Bits<F> b, Rounding mode, Flags& flags) {
  if (any_nan<F>(flags, a, b)) return F::kCanonicalNan;
  const bool negative = F::is_negative(a ^ b);
  if (F::is_infinite(a)) return F::is_infinite(b) ? invalid<F>(flags) : with_sign<F>(negative, F::kInfinity);
  if (F::is_infinite(b)) return with_sign<F>(negative, 0);
  const Number divisor = unpack<F>(b);
  if (divisor.significand != 0) return pack<F>(quotient(unpack<F>(a), divisor), mode, flags);
  if (F::is_zero(a)) return invalid<F>(flags);
  flags |= kDivideByZero;
  return with_sign<F>(negative, F::kInfinity);
}

template <class F>
Bits<F> Exact<F>::sqrt(Bits<F> a, Rounding mode, Flags& flags) {
  if (any_nan<F>(flags, a)) return F::kCanonicalNan;
  if (F::is_zero(a) || a == F::kInfinity) return a;
  if (F::is_negative(a)) return invalid<F>(flags);
  return pack<F>(square_root(unpack<F>(a)), mode, flags);
}

template <class F>
Bits<F> Exact<F>::madd(Bits<F> a, Bits<F> b, Bits<F> c, Rounding mode, Flags& flags) {
  // RISC-V makes this invalid even when the addend is a quiet NaN.
  if (is_infinity_times_zero<F>(a, b)) return invalid<F>(flags);
  if (any_nan<F>(flags, a, b, c)) return F::kCanonicalNan;
  if (F::is_infinite(a) || F::is_infinite(b)) return add(mul(a, b, mode, flags), c, mode, flags);
  if (F::is_infinite(c)) return c;
  return pack<F>(sum(product(unpack<F>(a), unpack<F>(b)), unpack<F>(c), mode), mode, flags);
}

template <class F>
std::uint64_t Exact<F>::to_integer(Bits<F> a, IntegerRange range, Rounding mode, Flags& flags) {
  const bool negative = F::is_negative(a) && !F::is_nan(a);
  const std::uint64_t limit = negative ? range.most_negative : range.most_positive;
  const Number n = unpack<F>(a);
  const bool huge = n.exponent >= 64;  // as are infinities and NaNs
  const Rounded rounded = huge ? Rounded{~Wide{0}, false} : round_to_units(n, 0, mode);
  if (rounded.units > limit) {
    flags |= kInvalid;
  } else if (rounded.inexact) {
    flags |= kInexact;
  }
  const auto magnitude = static_cast<std::uint64_t>(std::min<Wide>(rounded.units, limit));
  return negative ? -magnitude : magnitude;
}

template <class F>
Bits<F> Exact<F>::from_integer(bool negative, std::uint64_t magnitude, Rounding mode, Flags& flags) {
  return pack<F>({negative, magnitude, 0}, mode, flags);
}

template <class F>
template <class From>
Bits<F> Exact<F>::convert(Bits<From> a, Rounding mode, Flags& flags) {
  if (any_nan<From>(flags, a)) return F::kCanonicalNan;
  if (From::is_infinite(a)) return with_sign<F>(From::is_negative(a), F::kInfinity);
  return pack<F>(unpack<From>(a), mode, flags);
}

template struct Exact<Single>;
template struct Exact<Double>;
template Bits<Single> Exact<Single>::convert<Double>(Bits<Double>, Rounding, Flags&);
template Bits<Double> Exact<Double>::convert<Single>(Bits<Single>, Rounding, Flags&);

}  // namespace weir::fp
