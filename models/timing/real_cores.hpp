#pragma once

#include "timing/predicting.hpp"

namespace weir {

// The defaults of an in-order pipeline. Interlocked says what each means.
struct CoreTraits {
  Predicting::Defaults branches;
  std::uint32_t shift = 1;
  std::uint32_t load = 2;
  std::uint32_t narrow_load = load;
  std::uint32_t float_load = load;
  std::uint32_t multiply = 1;
  std::uint32_t high_multiply = 1;
  std::uint32_t multiplier_bits = 0;
  const char* divider = "fixed";
  std::uint32_t divide = 20;
  std::uint32_t floating = 4;
  std::uint32_t single = floating;
  std::uint32_t float_divide = 20;
  std::uint32_t single_divide = float_divide;
  std::uint32_t csr = 1;
  std::uint32_t store = 1;
  std::uint32_t reload = 0;
  std::uint32_t jump_operand = 0;
  std::uint32_t split_target = 0;
};

// Declares the parameter of a pipeline that picks them.
const CoreTraits& traits_for(const Config& pipeline);

}  // namespace weir
