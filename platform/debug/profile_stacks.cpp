#include "debug/profile_stacks.hpp"

#include "system/control_flow.hpp"

namespace weir {

const ProfileNames::Stack* ProfileNames::push(const Stack* outer, const Code& code) {
  for (auto frame = code.frames.rbegin(); frame != code.frames.rend(); ++frame) {
    outer =
        &stacks_.try_emplace({outer, frame->function}, Stack{outer, frame->function, outer->depth + 1}).first->second;
  }
  return outer;
}

const ProfileNames::Code& ProfileNames::code_at(CodePlace place) {
  const auto [entry, is_new] = code_.try_emplace({place.image, place.address});
  Code& code = entry->second;
  if (!is_new) return code;
  code = {place.function(), place.frames()};
  if (code.frames.empty()) code.frames.push_back({"[unknown]", {}});
  // These separate the fields of folded stacks.
  for (SourceFrame& frame : code.frames) {
    std::ranges::replace_if(frame.function, [](unsigned char c) { return c <= ' ' || c == ';'; }, '_');
  }
  return code;
}

StackFollower::StackFollower(Cpu& cpu, const NodeCode& code, ProfileNames& names)
    : cpu_(cpu), code_(code), names_(names) {
  start_afresh();
  cpu.observe(*this);
}

void StackFollower::retired(Place place, const iss::Instruction& instruction, Place next, const iss::Costs& costs) {
  charge(place.pc, costs);
  if (is_call(instruction)) {
    push({nullptr, nullptr, place.pc + instruction.length, cpu_.reg(kStackPointerRegister)});
  } else if (instruction.opcode == iss::Opcode::jalr) {
    if (instruction.rs1 == kReturnAddressRegister || next.pc == calls_.back().return_address) return_to(next.pc);
  } else if (instruction.opcode == iss::Opcode::mret) {
    resume_at(next.pc);
  }
}

StackFollower::Task StackFollower::present_task() const {
  return {cpu_.hart().csrs().page_table().root, cpu_.reg(kStackPointerRegister)};
}

// A trap handler has a stack of its own, since it may go on to serve any other task.
void StackFollower::trapped(Place place, const iss::Trap& /*trap*/, Place /*next*/, const iss::Costs& costs) {
  charge(place.pc, costs);
  Interrupted& task = interrupted_[present_task()];
  task.site = last_;
  task.calls.swap(calls_);
  start_afresh();
}

void StackFollower::resume_at(std::uint64_t pc) {
  const auto task = interrupted_.find(present_task());
  if (task == interrupted_.end()) return start_afresh();
  auto& [site, calls] = task->second;
  if (site == nullptr || site->code->function != names_.code_at(code_.find(pc)).function) return start_afresh();
  last_ = std::exchange(site, nullptr);
  calls_.swap(calls);
}

void StackFollower::charge(std::uint64_t pc, const iss::Costs& costs) {
  Site* site = &site_at(pc);
  if (const ElfImage::Symbol* function = site->code->function; function != calls_.back().function) {
    jump_into(function);
    site = &site_at(pc);
  }
  for (std::size_t activity = 0; activity < costs.size(); ++activity) site->costs[activity] += costs[activity];
  last_ = site;
}

StackFollower::Site& StackFollower::site_at(std::uint64_t pc) {
  const ProfileNames::Stack* callers = calls_.back().callers;
  Site* site = last_ != nullptr ? last_->next : nullptr;
  if (site != nullptr && site->pc == pc && site->callers == callers) return *site;
  Site*& known = index_[{pc, callers}];
  if (known == nullptr) {
    const ProfileNames::Code& code = names_.code_at(code_.find(pc));
    known = &sites_.emplace_back(Site{pc, callers, names_.push(callers, code), &code});
  }
  if (last_ != nullptr) last_->next = known;
  return *known;
}

void StackFollower::push(Call call) {
  // Folded stacks grow with the square of a recursion's depth, so callers past this are left out.
  constexpr unsigned kDeepestStack = 128;
  // Code that links and never returns must not use up the host's memory.
  constexpr std::ptrdiff_t kMostCalls = 1 << 20;
  if (calls_.size() == kMostCalls) calls_.erase(calls_.begin() + 1, calls_.begin() + kMostCalls / 2);
  call.callers = last_->stack->depth < kDeepestStack ? last_->stack : calls_.back().callers;
  calls_.push_back(call);
}

// A function that jumps to another stays on the stack as its caller, unless the jumps go round in a circle.
void StackFollower::jump_into(const ElfImage::Symbol* function) {
  Call& top = calls_.back();
  // A handler that is run again is not called by the code that it returned to.
  if (top.function == nullptr || (calls_.size() == 1 && top.function->name == "weir_return")) {
    top.function = function;
    return;
  }
  for (std::size_t at = calls_.size() - 1; calls_[at].is_tail && at != 0; --at) {
    if (calls_[at - 1].function == function) return calls_.resize(at);
  }
  push({nullptr, function, top.return_address, top.stack_pointer, true});
}

void StackFollower::return_to(std::uint64_t pc) {
  const std::size_t depth = calls_.size();
  if (pc == calls_.back().return_address) {
    while (calls_.back().is_tail) calls_.pop_back();
    if (calls_.size() > 1) return calls_.pop_back();
    return start_afresh();
  }
  // A longjmp leaves every call that was made from this depth of the stack, or from below it.
  while (calls_.size() > 1 && calls_.back().stack_pointer <= cpu_.reg(kStackPointerRegister)) calls_.pop_back();
  if (calls_.size() == depth) start_afresh();
}

}  // namespace weir
