// Correctly rounded arithmetic in integers alone: every operand, rounding mode and flag. Callers use soft_float.hpp,
// which comes here whenever the host's FPU cannot be trusted to give the same answer.
#pragma once

#include <cstdint>

#include "iss/fp/format.hpp"

namespace weir::fp {

// The integers from -most_negative to most_positive.
struct IntegerRange {
  std::uint64_t most_negative;
  std::uint64_t most_positive;
};

template <class F>
struct Exact {
  static Bits<F> add(Bits<F> a, Bits<F> b, Rounding mode, Flags& flags);
  static Bits<F> mul(Bits<F> a, Bits<F> b, Rounding mode, Flags& flags);
  static Bits<F> div(Bits<F> a, Bits<F> b, Rounding mode, Flags& flags);
  static Bits<F> sqrt(Bits<F> a, Rounding mode, Flags& flags);
  static Bits<F> madd(Bits<F> a, Bits<F> b, Bits<F> c, Rounding mode, Flags& flags);
  // Saturates, and returns two's complement.
  static std::uint64_t to_integer(Bits<F> a, IntegerRange range, Rounding mode, Flags& flags);
  static Bits<F> from_integer(bool negative, std::uint64_t magnitude, Rounding mode, Flags& flags);
  template <class From>
  static Bits<F> convert(Bits<From> a, Rounding mode, Flags& flags);
};

}  // namespace weir::fp
