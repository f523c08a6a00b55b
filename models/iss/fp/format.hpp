// IEEE 754 binary formats as bit patterns, with RISC-V's encodings of rounding modes and exception flags.
#pragma once

#include <cstdint>
#include <limits>

namespace weir::fp {

// The values of the `rm` field and of `frm`.
enum class Rounding : std::uint8_t { nearest_even, toward_zero, down, up, nearest_away };

// The bits of `fflags`. Operations only ever set them.
using Flags = std::uint32_t;
inline constexpr Flags kInexact = 1;
inline constexpr Flags kUnderflow = 2;
inline constexpr Flags kOverflow = 4;
inline constexpr Flags kDivideByZero = 8;
inline constexpr Flags kInvalid = 16;

template <class BitsType, class HostType>
struct Format {
  using Bits = BitsType;
  using Host = HostType;
  static_assert(std::numeric_limits<Host>::is_iec559 && sizeof(Bits) == sizeof(Host));

  static constexpr int kFractionBits = std::numeric_limits<Host>::digits - 1;
  static constexpr int kBias = std::numeric_limits<Host>::max_exponent - 1;
  static constexpr Bits kSign = Bits{1} << (8 * sizeof(Bits) - 1);
  static constexpr Bits kMinNormal = Bits{1} << kFractionBits;
  static constexpr Bits kInfinity = kSign - kMinNormal;
  static constexpr Bits kQuietBit = kMinNormal >> 1;
  static constexpr Bits kCanonicalNan = kInfinity | kQuietBit;

  static constexpr Bits magnitude(Bits a) { return a & ~kSign; }
  static constexpr bool is_negative(Bits a) { return (a & kSign) != 0; }
  static constexpr bool is_zero(Bits a) { return magnitude(a) == 0; }
  static constexpr bool is_finite(Bits a) { return magnitude(a) < kInfinity; }
  static constexpr bool is_infinite(Bits a) { return magnitude(a) == kInfinity; }
  static constexpr bool is_nan(Bits a) { return magnitude(a) > kInfinity; }
  static constexpr bool is_signaling(Bits a) { return is_nan(a) && (a & kQuietBit) == 0; }
};

using Single = Format<std::uint32_t, float>;
using Double = Format<std::uint64_t, double>;

template <class F>
using Bits = typename F::Bits;

}  // namespace weir::fp
