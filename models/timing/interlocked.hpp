#pragma once

#include "timing/real_cores.hpp"

namespace weir {

// Issues in order, and assumes full forwarding. A result that is still on its way when a block ends delays nothing in
// the next.
class Interlocked : public Predicting {
 public:
  explicit Interlocked(const Config& config) : Interlocked(config, traits_for(config)) {}

  std::vector<iss::InstructionCost> schedule(std::span<const iss::Instruction> block) const override;
  unsigned operand_cycles(const iss::Instruction& instruction, std::uint64_t first, std::uint64_t second,
                          unsigned bits) const override;

 protected:
  // Whether `second` may issue in the same cycle, if its operands are ready. `first` must take one cycle.
  virtual bool pairs(const iss::Instruction& first, const iss::Instruction& second) const = 0;
  std::string parameters() const;

 private:
  class Scheduler;
  enum class Divider : std::uint8_t { fixed, by_divisor, by_quotient };

  Interlocked(const Config& config, const CoreTraits& core) : Predicting(config, core.branches), core_(core) {}

  // For an instruction whose time varies, these two give the least.
  unsigned occupancy(const iss::Instruction& instruction) const;
  unsigned latency(const iss::Instruction& instruction) const;
  // The steps that it takes in the unit beside the pipeline, or 0 if it does not use that.
  unsigned least_steps(const iss::Instruction& instruction) const;
  void allow_for_operands(const iss::Instruction& instruction, iss::InstructionCost& cost) const;
  unsigned multiplier_steps(unsigned bits) const { return (bits + *multiplier_bits_ - 1) / *multiplier_bits_; }
  unsigned least_divide() const;

  const CoreTraits& core_;
  const Origin origin_ = core_.branches.origin;

  Count alu_{*this, "alu_latency", 1, "Cycles from any other integer operation to its use", origin_, kLatencies};
  Count shift_{*this, "shift_latency", like(alu_, core_.shift), "Cycles from a shift to its use", origin_, kLatencies};
  Count load_{*this,   "load_latency", core_.load, "Cycles from a load that hits to a use of its result",
              origin_, kLatencies};
  Count narrow_load_{
      *this,     "narrow_load_latency", like(load_, core_.narrow_load), "The same, for a byte or a halfword", origin_,
      kLatencies};
  Count float_load_{
      *this,     "float_load_latency", like(load_, core_.float_load), "The same, for a floating-point load", origin_,
      kLatencies};
  Count atomic_{*this,   "atomic_latency",
                *load_,  "Cycles from an atomic operation to its use; by default, as for a load",
                origin_, kLatencies};
  Count store_{*this,   "store_cycles", core_.store, "Cycles for which a store takes the bus; one more can wait for it",
               origin_, kLatencies};
  Count reload_{*this,        "reload_penalty",
                core_.reload, "Cycles lost by a load of what was stored in the two cycles before",
                origin_,      kPenalties};
  Count multiply_{
      *this,          "multiply_latency",
      core_.multiply, "Cycles from a multiplication, or from the last step of the iterative unit, to its use",
      origin_,        kLatencies};
  Count high_multiply_{*this,
                       "high_multiply_cycles",
                       multiply_.is_set() ? 1 : core_.high_multiply,
                       "Cycles for which mulh, mulhu or mulhsu holds the pipeline",
                       origin_,
                       kLatencies};
  Count multiplier_bits_{
      *this,
      "multiplier_bits",
      core_.multiplier_bits,
      "Bits of the first operand that an iterative multiplier takes in a step; 0 for a pipelined one",
      origin_,
      {{0, 64}}};
  Count divide_{*this,   "divide_cycles", core_.divide, "Cycles that the longest integer division takes",
                origin_, kLatencies};
  Choice divider_choice_{*this,
                         "divider",
                         divide_.is_set() ? "fixed" : core_.divider,
                         {"fixed", "by_divisor", "by_quotient"},
                         "What lets a division end early: nothing, a long divisor or a short quotient",
                         origin_};
  Count float_{*this,   "float_latency", core_.floating, "Cycles from floating-point arithmetic to its use",
               origin_, kLatencies};
  Count single_{*this,
                "single_latency",
                like(float_, core_.single),
                "The same in single precision, and for comparisons and conversions",
                origin_,
                kLatencies};
  Count float_divide_{*this,     "float_divide_cycles", core_.float_divide, "Cycles that fdiv or fsqrt takes", origin_,
                      kLatencies};
  Count single_divide_{*this,
                       "single_divide_cycles",
                       like(float_divide_, core_.single_divide),
                       "The same in single precision",
                       origin_,
                       kLatencies};
  Count csr_{*this, "csr_latency", core_.csr, "Cycles from a read of a CSR to its use", origin_, kLatencies};
  Count jump_operand_{*this,
                      "jump_operand_lead",
                      core_.jump_operand,
                      "Cycles by which an indirect jump needs its register sooner than other instructions",
                      origin_,
                      kPenalties};
  Count split_target_{*this,
                      "split_target_penalty",
                      core_.split_target,
                      "Cycles lost if a jump's target lies across two words",
                      origin_,
                      kPenalties};

  const Divider divider_ = *divider_choice_ == "fixed"        ? Divider::fixed
                           : *divider_choice_ == "by_divisor" ? Divider::by_divisor
                                                              : Divider::by_quotient;
};

}  // namespace weir
