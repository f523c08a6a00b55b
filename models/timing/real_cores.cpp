#include "timing/real_cores.hpp"

namespace weir {
namespace {

// tests/bench/core_timing.py compares the first three with their RTL.

// It has no floating point here, so that is a classic pipeline's.
const CoreTraits& cv32e40p() {
  constexpr Origin kRtl = assumed("as in CV32E40P");
  static const Presets kPredictor{{"taken", "none", kRtl}};
  static const CoreTraits kTraits{
      .branches = {.mispredict = 2, .jump = 1, .indirect = 1, .predictor = &kPredictor, .origin = kRtl},
      .high_multiply = 5,
      .divider = "by_divisor",
      .divide = 35,
      .jump_operand = 1,
      .split_target = 1,
  };
  return kTraits;
}

const CoreTraits& vexriscv() {
  static const Presets kPredictor{};
  static const CoreTraits kTraits{
      .branches =
          {.mispredict = 3, .jump = 1, .indirect = 3, .predictor = &kPredictor, .origin = assumed("as in VexRiscv")},
      .shift = 2,
      .load = 3,
      .multiply = 3,
      .divide = 34,
      .csr = 2,
      .store = 2,
      .reload = 5,
  };
  return kTraits;
}

const CoreTraits& rocket() {
  constexpr Origin kRtl = assumed("as in Rocket");
  static const Presets kPredictor{
      {"model", "dynamic", kRtl},    {"entries", "512", kRtl},
      {"counter_bits", "1", kRtl},   {"history", "8", kRtl},
      {"hashed_history", "3", kRtl}, {"targets", "64", assumed("for Rocket's 28, which may lie anywhere")}};
  static const CoreTraits kTraits{
      .branches = {.mispredict = 3, .jump = 0, .indirect = 3, .predictor = &kPredictor, .origin = kRtl},
      .narrow_load = 3,
      .float_load = 4,
      .multiply = 3,
      .multiplier_bits = 8,
      .divider = "by_quotient",
      .divide = 66,
      .floating = 6,
      .single = 4,
      .float_divide = 56,
      .single_divide = 27,
      .csr = 3,
      .reload = 5,
      .split_target = 1,
  };
  return kTraits;
}

const CoreTraits& mips() {
  static const Presets kPredictor{};
  static const CoreTraits kTraits{
      .branches = {.mispredict = 2,
                   .jump = 0,
                   .indirect = 2,
                   .predictor = &kPredictor,
                   .origin = assumed("a classic five-stage pipeline"),
                   .jump_origin = assumed("the paper's MIPS cores hide it in a delay slot")},
      .multiply = 3,
  };
  return kTraits;
}

}  // namespace

const CoreTraits& traits_for(const Config& pipeline) {
  const Choice like(pipeline, "like", "cv32e40p", {"cv32e40p", "rocket", "vexriscv", "mips"},
                    "The core whose figures are the defaults of the other parameters");
  if (*like == "rocket") return rocket();
  if (*like == "vexriscv") return vexriscv();
  return *like == "mips" ? mips() : cv32e40p();
}

}  // namespace weir
