#pragma once

#include "iss/state.hpp"

namespace weir::iss {

// All of a hart that can change while it only computes and hits, apart from what the UndoLog holds.
class Checkpoint {
 public:
  void take(const State& state) {
    float_status_ = state.float_status;
    std::copy_n(state.registers.begin(), kFirstFloatRegister, registers_.begin());
    if (has_floats()) std::copy_n(&state.registers[kFirstFloatRegister], kFloats, &registers_[kFirstFloatRegister]);
    pc_ = state.pc;
    op_ = state.current;
    float_rounding_ = state.float_rounding;
    float_flags_ = state.float_flags;
    history_ = state.predictor.history;
    counts_ = state.counts();
    probed_ = state.probes.size();
  }

  void restore(State& state) const {
    std::copy_n(registers_.begin(), used_registers(), state.registers.begin());
    state.pc = pc_;
    state.current = op_;
    state.float_status = float_status_;
    state.float_rounding = float_rounding_;
    state.float_flags = float_flags_;
    state.predictor.history = history_;
    state.set_counts(counts_);
    state.probes.cut_to(probed_);
  }

  // Between blocks: whether the hart is where it was, with the same registers.
  bool is_repeated_by(const State& state) const {
    return state.pc == pc_ && state.float_status == float_status_ && state.float_rounding == float_rounding_ &&
           state.float_flags == float_flags_ && state.predictor.history == history_ &&
           std::equal(registers_.begin(), registers_.begin() + used_registers(), state.registers.begin());
  }

  const Counts& counts() const { return counts_; }

 private:
  static constexpr size_t kFloats = kSinkRegister - kFirstFloatRegister;

  bool has_floats() const { return float_status_ != FloatStatus::off; }
  size_t used_registers() const { return has_floats() ? kSinkRegister : kFirstFloatRegister; }

  Address pc_ = 0;
  const Op* op_ = nullptr;
  FloatStatus float_status_ = FloatStatus::off;
  uint8_t float_rounding_ = 0;
  uint32_t float_flags_ = 0;
  uint32_t history_ = 0;
  Counts counts_;
  size_t probed_ = 0;
  std::array<uint64_t, kSinkRegister> registers_;
};

}  // namespace weir::iss
