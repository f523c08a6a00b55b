#include "debug/gdb/thread.hpp"

#include <algorithm>

#include "debug/gdb/inferior.hpp"

namespace weir::gdb {

Thread::Thread(Cpu& cpu, const LinuxView* system, Inferior& inferior, unsigned id, Listener& listener)
    : cpu_(cpu), system_(system), inferior_(inferior), id_(id), listener_(listener) {
  cpu.observe(*this);
}

// ---- What GDB sees

Thread::View Thread::view() const {
  const iss::Hart& hart = cpu_.hart();
  return shown_.value_or(View{{hart.moved_pc().value_or(hart.pc()), hart.state.privilege}, hart.state.registers});
}

void Thread::move_pc(iss::Address pc) {
  if (pc == view().place.pc) return;
  shown_.reset();
  breaks_reported_.clear();
  watches_reported_.clear();
  cpu_.hart().move_pc(pc);
  cpu_.reconsider_sleep();
}

void Thread::feign_step() {
  std::array<std::uint8_t, 1> first{};
  cpu_.read_memory(step_from_.pc, first);
  shown_ = view();
  shown_->place.pc = step_from_.pc + iss::instruction_length(first[0]);
  breaks_reported_.push_back(step_from_);
}

std::optional<Signal> Thread::show_trap_at(iss::Address pc) {
  if (!last_exception_ || last_exception_->second.pc != pc) return std::nullopt;
  const auto& [then, trap] = *last_exception_;
  if (cpu_.pc() != pc) shown_ = then;
  switch (static_cast<iss::Exception>(trap.code)) {
    case iss::Exception::illegal_instruction:
      return Signal::illegal;
    case iss::Exception::breakpoint:
    case iss::Exception::user_call:
    case iss::Exception::supervisor_call:
    case iss::Exception::machine_call:
      return Signal::abort;
    default:
      return Signal::segmentation;
  }
}

std::optional<Signal> Thread::show_crash() {
  const std::optional<LinuxView::Crash> crash = system_ != nullptr ? system_->crash() : std::nullopt;
  if (!crash) return std::nullopt;
  shown_ = {{crash->registers[0], iss::Privilege::supervisor}, cpu_.hart().state.registers};
  std::copy(crash->registers.begin() + 1, crash->registers.end(), shown_->registers.begin() + 1);
  return crash->is_trap ? Signal::segmentation : Signal::abort;
}

// ---- Running

// Linux runs too many instructions to look at each.
bool Thread::needs_all() const {
  return system_ == nullptr ||
         (inferior_.is_attached &&
          (order_ == Order::step || inferior_.has_new_libraries || inferior_.triggers.has_watchpoints() ||
           (order_ == Order::unseen && inferior_.triggers_at_stop.has_watchpoints())));
}

bool Thread::needs(iss::AddressRange code) const {
  return inferior_.is_attached && (inferior_.triggers.breaks_in(code) ||
                                   (order_ == Order::unseen && inferior_.triggers_at_stop.breaks_in(code)));
}

// Linux brings a process's pages in when they are first fetched.
void Thread::missing(Place place) {
  if (system_ == nullptr) starting(place, {});
}

Thread::Visit Thread::visit_of(iss::Address pc) const {
  constexpr unsigned kStackPointer = 2;
  return {pc, cpu_.reg(kStackPointer)};
}

void Thread::resume(Order order) {
  order_ = order;
  shown_.reset();
  interrupted_at_.reset();
  in_system_call_ = false;
  step_from_ = visit_of(view().place.pc);
  step_leaves_trigger_ =
      inferior_.triggers_at_stop.breaks_at(step_from_.pc) || std::ranges::count(watches_reported_, step_from_) != 0;
  cpu_.fall_back();
  cpu_.hart().reconsider_observers();
}

// The detail of the stop, which is empty for a breakpoint.
std::optional<std::string> Thread::find_hit(const Triggers& triggers, const iss::Instruction& instruction) const {
  if (triggers.breaks_at(visit_.pc) && std::ranges::count(breaks_reported_, visit_) == 0) return "";
  if (std::ranges::count(watches_reported_, visit_) != 0) return std::nullopt;
  return triggers.watches(instruction, cpu_.isa().wrap(cpu_.reg(instruction.rs1) + instruction.imm));
}

void Thread::starting(Place place, const iss::Instruction& instruction) {
  visit_ = visit_of(place.pc);
  while (inferior_.is_attached && !cpu_.hart().moved_pc() && !cpu_.simulation().ended()) {
    if (interrupted_at_ == visit_) interrupted_at_.reset();
    if (order_ == Order::unseen) {
      // GDB takes a breakpoint out while it steps one thread past it, and then expects to hear from no other.
      const bool hits = find_hit(inferior_.triggers_at_stop, instruction) || find_hit(inferior_.triggers, instruction);
      if (!hits || !listener_.cut_step_short()) return;
      continue;
    }
    // GDB goes on by itself after this stop, but would forget a step.
    if (inferior_.has_new_libraries && !listener_.is_stepping()) {
      inferior_.has_new_libraries = false;
      listener_.stop({this, Signal::trap, "library:;"});
      continue;
    }
    const std::optional<std::string> hit = find_hit(inferior_.triggers, instruction);
    if (!hit) return;
    breaks_reported_.push_back(visit_);
    if (!hit->empty()) watches_reported_.push_back(visit_);
    listener_.stop({this, Signal::trap, *hit});
  }
}

void Thread::end_visit() {
  std::erase(breaks_reported_, visit_);
  std::erase(watches_reported_, visit_);
}

void Thread::retired(Place /*place*/, const iss::Instruction& /*instruction*/, Place next,
                     const iss::Costs& /*costs*/) {
  end_visit();
  if (order_ != Order::step || interrupted_at_ || cpu_.hart().moved_pc() || cpu_.simulation().ended()) return;
  if (!in_system_call_ || next.privilege == iss::Privilege::user) listener_.stop({this});
}

void Thread::trapped(Place place, const iss::Trap& trap, Place next, const iss::Costs& /*costs*/) {
  if (!trap.is_interrupt) {
    end_visit();
    last_exception_ = {{place, cpu_.hart().state.registers}, trap};
  }
  if (order_ != Order::step || interrupted_at_ || in_system_call_ || next.pc == place.pc) return;
  if (trap.is_interrupt) {
    interrupted_at_ = visit_of(place.pc);
  } else if (inferior_.runs_handlers && place.privilege == iss::Privilege::user) {
    in_system_call_ = true;
  } else {
    listener_.stop({this});
  }
}

}  // namespace weir::gdb
