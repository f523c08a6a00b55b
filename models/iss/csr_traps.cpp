// The part of CsrFile that is about privilege: mstatus, interrupts and traps.
#include <utility>

#include "iss/csr_file.hpp"
#include "iss/csr_numbers.hpp"

namespace weir::iss {

using namespace csr;  // NOLINT(google-build-using-namespace): the names of mstatus's bits

uint64_t CsrFile::status() const {
  const auto at = [](auto value, unsigned position) { return static_cast<uint64_t>(value) << position; };
  const unsigned width = isa_.has(kRv64) ? 2 : 0;
  return at(machine_.interrupts_on, kMie) | at(machine_.interrupts_were_on, kMpie) |
         at(level_of(machine_.previous), kMpp) | at(supervisor_.interrupts_on, kSie) |
         at(supervisor_.interrupts_were_on, kSpie) | at(supervisor_.previous == Privilege::supervisor, kSpp) |
         at(state_.float_status, kFs) | switches_ | at(width, kUxl) | at(has_supervisor() ? width : 0, kSxl) |
         at(state_.float_status == FloatStatus::dirty, isa_.xlen() - 1);
}

void CsrFile::set_status(uint64_t value) {
  const auto bit = [value](unsigned position) { return (value >> position & 1) != 0; };
  const uint64_t previous = value >> kMpp & 3;
  machine_.interrupts_on = bit(kMie);
  machine_.interrupts_were_on = bit(kMpie);
  machine_.previous = previous == 3                       ? Privilege::machine
                      : previous == 1 && has_supervisor() ? Privilege::supervisor
                                                          : Privilege::user;
  switches_ = value & (bits(kMprv, kTw) | (has_supervisor() ? bits(kSum, kMxr, kTvm, kTsr) : 0));
  if (isa_.has(kF)) state_.float_status = static_cast<FloatStatus>(value >> kFs & 3);
  if (!has_supervisor()) return;
  supervisor_.interrupts_on = bit(kSie);
  supervisor_.interrupts_were_on = bit(kSpie);
  supervisor_.previous = bit(kSpp) ? Privilege::supervisor : Privilege::user;
}

Rights CsrFile::data_rights() const {
  return {(switches_ & bits(kMprv)) != 0 ? machine_.previous : state_.privilege, (switches_ & bits(kSum)) != 0,
          (switches_ & bits(kMxr)) != 0};
}

bool CsrFile::may_wait(bool is_wfi) const {
  if (state_.privilege == Privilege::machine) return true;
  return (switches_ & bits(kTw)) == 0 && !(is_wfi && has_supervisor() && state_.privilege == Privilege::user);
}

bool CsrFile::may_return_from(Privilege mode) const {
  return state_.privilege == Privilege::machine || (state_.privilege == mode && (switches_ & bits(kTsr)) == 0);
}

bool CsrFile::may_manage_pages() const {
  return state_.privilege == Privilege::machine ||
         (state_.privilege == Privilege::supervisor && (switches_ & bits(kTvm)) == 0);
}

// ---- Interrupts

void CsrFile::set_pending(Interrupt interrupt, bool level) {
  lines_ = level ? lines_ | bits(interrupt) : lines_ & ~bits(interrupt);
}

// A mode takes its own if it has them on, and those of a higher mode always.
uint32_t CsrFile::takeable() const {
  const Privilege now = state_.privilege;
  const bool by_machine = now != Privilege::machine || machine_.interrupts_on;
  const bool by_supervisor = now == Privilege::user || (now == Privilege::supervisor && supervisor_.interrupts_on);
  return enabled_ & ((by_machine ? ~delegated_interrupts_ : 0) | (by_supervisor ? delegated_interrupts_ : 0));
}

bool CsrFile::would_take(Interrupt interrupt) const { return (takeable() & ~pending() & bits(interrupt)) != 0; }

Interrupt CsrFile::most_urgent_interrupt() const {
  using enum Interrupt;
  uint32_t due = pending() & takeable();
  if ((due & ~delegated_interrupts_) != 0) due &= ~delegated_interrupts_;
  for (const Interrupt interrupt : {external, software, timer, supervisor_external, supervisor_software}) {
    if ((due & bits(interrupt)) != 0) return interrupt;
  }
  return supervisor_timer;
}

// ---- Traps

Privilege CsrFile::target_of(const Trap& trap) const {
  const uint32_t delegated = trap.is_interrupt ? delegated_interrupts_ : delegated_exceptions_;
  return state_.privilege != Privilege::machine && (delegated >> trap.code & 1) != 0 ? Privilege::supervisor
                                                                                     : Privilege::machine;
}

Address CsrFile::enter_trap(const Trap& trap) {
  const Address handler = exception_handler(trap);
  const Privilege target = target_of(trap);
  Mode& own = mode(target);
  own.trap_pc = trap.pc;
  own.trap_cause = (trap.is_interrupt ? bits(isa_.xlen() - 1) : 0) | trap.code;
  own.trap_value = trap.value;
  own.interrupts_were_on = std::exchange(own.interrupts_on, false);
  own.previous = std::exchange(state_.privilege, target);
  const bool vectored = trap.is_interrupt && (own.vector & 1) != 0;
  return isa_.wrap(handler + (vectored ? 4 * trap.code : 0));
}

Address CsrFile::leave_trap(Privilege from) {
  Mode& own = mode(from);
  own.interrupts_on = std::exchange(own.interrupts_were_on, true);
  state_.privilege = std::exchange(own.previous, Privilege::user);
  if (state_.privilege != Privilege::machine) switches_ &= ~bits(kMprv);
  return own.trap_pc;
}

}  // namespace weir::iss
