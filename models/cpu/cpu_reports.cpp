// What a core tells others of itself: its faults, its waits, its cycles and the memory that it uses most.
#include <fmt/format.h>

#include "cpu/cpu.hpp"
#include "cpu/trap_text.hpp"

namespace weir {

void Cpu::report_trap(const iss::Trap& trap) {
  simulation().fault({this, "unhandled trap: " + describe_trap(*this, trap), trap.pc});
  halt();
}

void Cpu::describe_waits(std::vector<Finding>& findings) const {
  if (phase_ == Phase::running) {
    findings.push_back(
        {this, spins_on_ ? fmt::format("spins, and waits for a write to {:#x}", *spins_on_) : "was running", pc()});
  }
  if (phase_ != Phase::asleep) return;
  std::string what = "waits for an interrupt";
  if (waiting_for_ == iss::Stop::blocked && sleeps_as_ != iss::Activity::idle)
    what = fmt::format("waits for {:#x}, which is not ready", device_address_);
  if (waiting_for_ == iss::Stop::wait_for_store) {
    what = fmt::format("waits for a write to {:#x}", hart_.memory().reserved_address());
  }
  findings.push_back({this, what, pc()});
}

// A core that is not running is charged only when it resumes, so the time since then is added here.
Cycles Cpu::cycles() const {
  return phase_ == Phase::running ? hart_.cycles() : std::max(hart_.cycles(), clock_.cycles_in(now()));
}

Cycles Cpu::cycles_of(iss::Activity activity) const {
  const iss::Activity present = phase_ == Phase::asleep ? sleeps_as_ : iss::Activity::idle;
  return hart_.costs()[static_cast<std::size_t>(activity)] + (activity == present ? cycles() - hart_.cycles() : 0);
}

void Cpu::update_observers() {
  iss::Costs totals;
  for (size_t kind = 0; kind < totals.size(); ++kind) totals[kind] = cycles_of(static_cast<iss::Activity>(kind));
  hart_.report_waiting(totals);
}

Counter Cpu::activity_counter(const char* name, const char* description, iss::Activity activity) {
  return {*this, name, description, [this, activity] { return cycles_of(activity); }};
}

}  // namespace weir
