// How a hart keeps its steps in the order of time, and yet runs whole blocks.
//
// A step is in order if its cycle is before `due_`. One that only computes, or hits in the fast tables, may also be
// taken later than that, since it can be undone. Every other step calls reach() first.

#include <utility>

#include "iss/hart.hpp"

namespace weir::iss {

Stop Hart::run(Cycles present) {
  if (stop_ == Stop::halted) return stop_;
  commit();
  present_ = present;
  stop_ = Stop::none;
  set_due(environment_.due());
  while (stop_ == Stop::none) go_on();
  return stop_;
}

void Hart::go_on() {
  if (paused_at_ != nullptr) {
    interpret(std::exchange(paused_at_, nullptr));
  } else {
    start_block();
  }
  state.current = paused_at_;
  if (reader_ != nullptr && !is_ahead()) hand_over_probes();
}

// A block that starts before the meter's deadline has all its steps in order.
void Hart::set_due(Cycles due) {
  due_ = due;
  state.meter.set_deadline(is_careful_ ? 0 : due - std::min(due, longest_block_));
}

void Hart::start_block() {
  Meter& meter = state.meter;
  const Cycles start = meter.cycles();
  if (is_ahead() && start >= meter.deadline) {
    burst_ = std::min(burst_ + burst_ / 4, Meter::kLongestSlice);
    if (!finds_spin()) stop_ = Stop::early;
    return;
  }
  if (is_careful_ && observation_) begin_observed_block();
  const void* entry = has_business() ? nullptr : store_->linked(jumps_, block_key(state.pc, state.privilege));
  if (entry == nullptr) {
    if (reach(nullptr)) attend_to_business();
  } else if (start < meter.deadline || run_ahead()) {
    // No block has more instructions than that, or takes less than a cycle.
    meter.begin_slice((instruction_limit_ - instructions()) / Block::kMostInstructions);
    is_in_engine_ = true;
    store_->engine().run(*this);
    is_in_engine_ = false;
    memory_.adopt_light_reservation();
    state.current = paused_at_;
    if (!is_ahead() && meter.cycles() - start >= Meter::kLongestSlice) finds_spin();
  } else if (start < due_) {
    meter.end_slice();
    interpret(store_->engine().block_at(entry).ops.data());
  } else {
    stop_ = Stop::early;
  }
}

// From that step to the end of its block, or until one may not be taken.
void Hart::interpret(Next op) {
  while (op != nullptr) {
    state.current = op;
    if (!is_ahead() && cycles() >= due_ && !run_ahead()) {
      put_off(op);
      return;
    }
    op = is_careful_ && observation_ ? step_observed(op)
                                     : single_steps_[static_cast<size_t>(op->instruction.opcode)](*this, op);
  }
  state.current = paused_at_;
}

// ---- Steps that cannot be undone

bool Hart::reach(const Op* op) {
  state.current = op;
  const Cycles cycle = cycles();
  is_repeatable_ = false;
  if (cycle >= due_) {
    put_off(op);
    return false;
  }
  commit();
  memory_.adopt_light_reservation();
  needs_attention_ = false;
  if (!is_replaying_) environment_.arrive(present_ = cycle);
  flush_probes();
  return true;
}

Next Hart::proceed(const Op* op) {
  renew_due();
  return needs_attention_ ? leave_after(op) : go_on_after(op);
}

Next Hart::go_on_after(const Op* op) {
  return is_in_engine_ && state.meter.cycles() >= state.meter.deadline ? pause(op + 1) : op + 1;
}

// A new block must not start here: interlocks do not carry between blocks, so the pause would show in the cycles.
Next Hart::pause(const Op* op) {
  paused_at_ = op;
  state.meter.end_slice();
  return nullptr;
}

Next Hart::put_off(const Op* op) {
  stop_ = Stop::early;
  return pause(op);
}

// ---- Running ahead

bool Hart::run_ahead() {
  const Cycles cycle = cycles();
  // Within the present cycle, keys are not in the order of the steps, so rewind() could not tell which to keep.
  if (!may_run_ahead() || (cycle >= due_ && cycle <= present_)) return false;
  flush_probes();
  checkpoint_.take(state);
  state.tables.undo.turn_on();
  state.meter.deadline = std::max(cycle, due_) + burst_;
  return true;
}

void Hart::commit() {
  if (!is_ahead()) return;
  state.tables.undo.turn_off();
  spin_ = {};
  set_due(due_);
}

void Hart::undo() {
  state.tables.undo_all();
  checkpoint_.restore(state);
  paused_at_ = state.current;
}

void Hart::rewind(Cycles cycle) {
  if (!is_ahead()) return;
  if (is_parked() && cycle > cycles()) {
    state.set_counts(state.counts() + spin_ * ((cycle - 1 - cycles()) / spin_.cycles));
  } else {
    cycle = std::min(cycle, cycles());
    undo();
    burst_ = std::max(burst_ / 2, kShortestBurst);
  }
  commit();

  is_replaying_ = true;
  stop_ = Stop::none;
  set_due(cycle);
  while (stop_ == Stop::none && cycles() < cycle) go_on();
  is_replaying_ = false;
  flush_probes();
}

}  // namespace weir::iss
