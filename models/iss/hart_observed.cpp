// The part of Hart that runs only when it has observers.

#include <algorithm>
#include <utility>

#include "iss/hart.hpp"

namespace weir::iss {

void Hart::observe(Observer& observer) {
  if (!observation_)
    observation_ = std::make_unique<Observation>(Observation{.was_careful = is_careful_, .reported = costs()});
  observation_->observers.push_back(&observer);
  reconsider_observers();
}

// The rest of the present block is observed in any case.
void Hart::reconsider_observers() {
  observation_->needs_all = std::ranges::any_of(observation_->observers, &Observer::needs_all);
  if (!observation_->needs_all) code_is_stale_ = true;
  is_careful_ = true;
  set_due(due_);
}

// A block that is needed stays unlinked, so that the engine returns to the hart before it.
bool Hart::starts_observed(const Block& block) {
  const auto needs = [&](const Observer* any) { return any->needs(AddressRange::of(block.pc(), block.bytes.size())); };
  if (observation_->needs_all || std::ranges::none_of(observation_->observers, needs)) return false;
  jumps_.remove(store_->number_of(block.key));
  is_careful_ = true;
  pause(block.ops.data());
  return true;
}

Costs Hart::costs() const {
  const auto [none, cache, buffer, polling, idle] = state.meter.stalled;
  return {cycles() - cache - buffer - polling - idle, cache, buffer, polling, idle};
}

// Word by word, since a wide load of what was just stored in parts would stall at every instruction.
inline Costs Hart::Observation::news(const Costs& totals) {
  const auto added = [&](size_t kind) { return totals[kind] - std::exchange(reported[kind], totals[kind]); };
  return {added(0), added(1), added(2), added(3), added(4)};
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
  if (observation_->needs_all || observation_->was_careful) return;
  is_careful_ = false;
  set_due(due_);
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
    observation_->latest = place();
    for (Observer* observer : observation_->observers) {
      if (!observation_->must_leave_block) observer->starting({op->pc, state.privilege}, instruction);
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
