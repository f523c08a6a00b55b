// The part of Hart that runs only when it has observers.

#include <algorithm>
#include <numeric>
#include <utility>

#include "iss/hart.hpp"

namespace weir::iss {

void Hart::observe(Observer& observer) {
  if (!observation_) observation_ = std::make_unique<Observation>(Observation{.reported = costs()});
  observation_->observers.push_back(&observer);
  is_careful_ = true;
}

Costs Hart::costs() const {
  Costs all = state.meter.stalled;
  all[static_cast<size_t>(Activity::busy)] = cycles() - std::accumulate(all.begin(), all.end(), Cycles{0});
  return all;
}

Costs Hart::Observation::news(const Costs& totals) {
  Costs added;
  std::transform(totals.begin(), totals.end(), reported.begin(), added.begin(), std::minus{});
  reported = totals;
  return added;
}

void Hart::report_waiting(const Costs& totals) {
  if (!observation_ || totals == observation_->reported) return;
  const Costs added = observation_->news(totals);
  for (Observer* observer : observation_->observers) observer->waited(observation_->latest, added);
}

void Hart::report_trap(const Trap& trap, Privilege from) {
  if (!observation_) return;
  const Costs added = observation_->news(costs());
  for (Observer* observer : observation_->observers) observer->trapped({trap.pc, from}, trap, place(), added);
}

bool Hart::is_diverted_from_fetch_fault() {
  if (!observation_) return false;
  state.current = nullptr;
  for (Observer* observer : observation_->observers) {
    if (!observation_->must_leave_block) observer->missing(place());
  }
  return observation_->must_leave_block;
}

void Hart::begin_observed_block() {
  report_waiting(costs());
  state.pc = std::exchange(observation_->moved_pc, std::nullopt).value_or(state.pc);
  observation_->must_leave_block = false;
}

Next Hart::step_observed(const Op* op) {
  const Instruction& step = op->instruction;
  if (step.is_real()) return run_observed(op, step);
  if (step.opcode == Opcode::skip_ahead) return run_observed(op, decode(step.bits, isa_));
  return single_steps_[static_cast<size_t>(step.opcode)](*this, op);
}

Next Hart::run_observed(const Op* op, const Instruction& instruction) {
  // A debugger may look at the whole system.
  environment_.arrive(cycles());
  if (!std::exchange(observation_->has_started, false)) {
    const Observer::Place from = observation_->latest = place();
    for (Observer* observer : observation_->observers) {
      if (!observation_->must_leave_block) observer->starting(from, instruction);
    }
  }
  if (observation_->must_leave_block) return leave(op->before, op->pc);

  const uint64_t retired_before = instructions();
  const Next next = state.current = single_steps_[static_cast<size_t>(op->instruction.opcode)](*this, op);
  observation_->has_started = paused_at_ != nullptr;
  if (paused_at_ != nullptr || instructions() == retired_before) return next;
  const Costs added = observation_->news(costs());
  for (Observer* observer : observation_->observers)
    observer->retired(observation_->latest, instruction, place(), added);
  flush_probes();
  renew_due();  // A debugger's look at memory may have sent another core back.
  return next;
}

// ---- Debugging

void Hart::leave_block_soon() {
  observation_->must_leave_block = true;
  state.meter.end_slice();
}

void Hart::move_pc(Address pc) {
  observation_->moved_pc = isa_.wrap(pc) & ~Address{1};
  must_step_ = false;
  leave_block_soon();
}

void Hart::set_csr(unsigned number, uint64_t value) {
  // As if by an instruction that costs nothing.
  std::array<Op, 2> free_step{};
  free_step[0].before = free_step[1].before = state.unbilled();
  const Op* current = std::exchange(state.current, free_step.data());
  if (csrs_.write(number, isa_.wrap(value))) memory_.protection_changed();
  state.current = current;
  update_context();
  leave_block_soon();
}

void Hart::reread_code() {
  code_is_stale_ = true;
  leave_block_soon();
}

}  // namespace weir::iss
