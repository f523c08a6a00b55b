#include "debug/profile_stacks.hpp"

#include "system/control_flow.hpp"

namespace weir {
namespace {

// Spaces and semicolons separate the fields of folded stacks.
std::string as_frame(std::string name) {
  std::ranges::replace_if(name, [](unsigned char c) { return c <= ' ' || c == ';'; }, '_');
  return name;
}

}  // namespace

// ---- Names

const ProfileNames::Stack* ProfileNames::push(const Stack* outer, const std::string& function) {
  return &stacks_.try_emplace({outer, function}, Stack{outer, function, outer->depth + 1}).first->second;
}

const ProfileNames::Stack* ProfileNames::stack_of_task(const std::string& name) {
  return name.empty() ? &empty_ : push(&empty_, as_frame("(" + name + ")"));
}

const ProfileNames::Stack* ProfileNames::push(const Stack* outer, const Code& code) {
  // Calls within a stripped program say nothing.
  if (code.function == nullptr && outer->function == code.frames.front().function) return outer;
  for (auto frame = code.frames.rbegin(); frame != code.frames.rend(); ++frame) outer = push(outer, frame->function);
  return outer;
}

const ProfileNames::Stack* ProfileNames::move(const Stack* stack, const Stack* from, const Stack* to) {
  return stack == from || stack->outer == nullptr ? to : push(move(stack->outer, from, to), stack->function);
}

const ProfileNames::Code& ProfileNames::code_at(CodePlace place) {
  CodeKey key;
  if (place.image != nullptr) {
    const SourceMap& source = place.image->source();
    const SourceLine line = source.line_at(place.address);
    key = {place.image, place.function(), source.instance_at(place.address), line.file, line.number};
  }
  const auto [entry, is_new] = code_.try_emplace(key);
  Code& code = entry->second;
  if (!is_new) return code;
  code = {place.function(), place.frames()};
  if (code.frames.empty()) code.frames.push_back({place.label().empty() ? "[unknown]" : place.label(), {}});
  for (SourceFrame& frame : code.frames) frame.function = as_frame(frame.function);
  code.alone = push(&empty_, code);
  return code;
}

// ---- Instructions

StackFollower::StackFollower(Cpu& cpu, const NodeCode& code, ProfileNames& names, SuspendedStacks& suspended)
    : cpu_(cpu),
      code_(code),
      names_(names),
      suspended_(suspended),
      last_(&sites_.emplace_back(Site{0, &names.code_at({})})) {
  if (code.system != nullptr) code.system->place_images();
  code.watchers.emplace_back([this](const NodeCode::Placement& /*placement*/) { forget_sites(); });
  start_afresh();
  cpu.observe(*this);
}

void StackFollower::retired(Place place, const iss::Instruction& instruction, Place next, const iss::Costs& costs) {
  constexpr unsigned kThreadPointer = 4;
  charge(place.pc, costs);
  if (is_call(instruction)) {
    push({nullptr, nullptr, place.pc + instruction.length, cpu_.reg(kStackPointerRegister)});
  } else if (instruction.opcode == iss::Opcode::jalr) {
    if (code_.system != nullptr && next.privilege == iss::Privilege::supervisor && cpu_.reg(kThreadPointer) != task_)
      switch_to(cpu_.reg(kThreadPointer));
    if (instruction.rs1 == kReturnAddressRegister || next.pc == calls_.back().return_address) return_to(next.pc);
  } else if (instruction.opcode == iss::Opcode::mret || instruction.opcode == iss::Opcode::sret) {
    resume_at(next);
  }
}

void StackFollower::charge(std::uint64_t pc, const iss::Costs& costs) {
  Site& site = site_at(pc);
  if (site.code->function != calls_.back().function) jump_into(site.code->function);
  if (site.context == nullptr || site.context->callers != calls_.back().callers) enter_context(site);
  last_ = &site;
  context_ = site.context;
  add_costs(site.costs, costs);
  add_costs(context_->costs, costs);
}

void StackFollower::enter_context(Site& site) {
  const Stack* callers = calls_.back().callers;
  const bool stays = context_ != nullptr && context_->callers == callers && last_->code->alone == site.code->alone;
  site.context = stays ? context_ : &contexts_[{callers, site.code->alone}];
  if (site.context->stack == nullptr) *site.context = {callers, names_.push(callers, *site.code)};
}

StackFollower::Site& StackFollower::site_at(std::uint64_t pc) {
  Site*& next = last_->next[pc - last_->pc > 4 ? 1 : 0];
  if (next == nullptr || next->pc != pc || next->holds_until < stays_in_user_mode_) next = &look_up(pc);
  return *next;
}

StackFollower::Site& StackFollower::look_up(std::uint64_t pc) {
  Site*& site = latest_at_[pc];
  if (site != nullptr && site->holds_until >= stays_in_user_mode_) return *site;
  if (code_.system != nullptr ? LinuxView::is_kernels(pc) : !code_.to_physical)
    return *(site = &sites_.emplace_back(Site{pc, &names_.code_at(code_.find(pc))}));

  NodeCode::Placement placement = last_->placement;
  if (last_->holds_until != stays_in_user_mode_ || (pc ^ last_->pc) >= iss::kPageBytes) {
    const CodePlace place = code_.find(pc);
    placement = {place.image, static_cast<std::int64_t>(pc - place.address)};
  }
  if (site == nullptr || site->placement != placement) {
    Site*& known = of_processes_[{pc, placement.image, placement.bias}];
    if (known == nullptr)
      known = &sites_.emplace_back(Site{pc, &names_.code_at({placement.image, pc - placement.bias}), placement});
    site = known;
  }
  site->holds_until = stays_in_user_mode_;
  return *site;
}

// A new module may lie where another did.
void StackFollower::forget_sites() {
  if (code_.system == nullptr) return;
  for (Site& site : sites_) {
    if (site.holds_until == UINT64_MAX && !code_.placements.front().image->is_code(site.pc)) site.holds_until = 0;
  }
  ++stays_in_user_mode_;
}

// ---- Traps and tasks

StackFollower::SuspendedStacks::Key StackFollower::task_in(iss::Privilege mode) const {
  return {code_.system != nullptr ? task_ : cpu_.hart().csrs().page_table().root, cpu_.reg(kStackPointerRegister),
          mode};
}

// A trap handler has a stack of its own, since it may go on to serve any other task.
void StackFollower::trapped(Place place, const iss::Trap& trap, Place /*next*/, const iss::Costs& costs) {
  const bool may_lack_page = trap.is_interrupt || trap.code == static_cast<unsigned>(iss::Exception::fetch_page_fault);
  if (code_.system != nullptr && may_lack_page && context_ != nullptr) {
    add_costs(last_->costs, costs);
    add_costs(context_->costs, costs);
  } else {
    charge(place.pc, costs);
  }
  SuspendedStacks::Interrupted& task = suspended_.by_traps[task_in(place.privilege)];
  task.pc = place.pc;
  task.function = last_->code->function;
  task.calls.swap(calls_);
  start_afresh();
}

void StackFollower::resume_at(Place place) {
  if (place.privilege == iss::Privilege::user) ++stays_in_user_mode_;
  start_afresh();
  if (const auto found = suspended_.by_traps.find(task_in(place.privilege)); found != suspended_.by_traps.end()) {
    auto& [pc, function, calls] = found->second;
    const bool goes_on = code_.system != nullptr && place.pc - pc <= 4;
    if (!calls.empty() && (goes_on || function == look_up(place.pc).code->function)) {
      calls_.swap(calls);
      calls.clear();
    }
  }
  if (code_.system != nullptr) follow_name_of_task();
}

// Linux changes stacks in a function that returns as another task.
void StackFollower::switch_to(std::uint64_t task) {
  suspended_.by_switches[std::exchange(task_, task)].swap(calls_);
  calls_ = std::exchange(suspended_.by_switches[task], {});
  if (calls_.empty()) start_afresh();
  follow_name_of_task();
}

// A task is renamed when it starts a program, and a kernel's thread soon after it has begun.
void StackFollower::follow_name_of_task() {
  root_ = names_.stack_of_task(code_.system->name_of_task(task_));
  const Stack* old_root = calls_.front().callers;
  if (old_root == root_) return;
  for (Call& call : calls_) call.callers = names_.move(call.callers, old_root, root_);
}

// ---- Calls

void StackFollower::push(Call call) {
  // Folded stacks grow with the square of a recursion's depth, so callers past this are left out.
  constexpr unsigned kDeepestStack = 128;
  // Code that links and never returns must not use up the host's memory.
  constexpr std::ptrdiff_t kMostCalls = 1 << 20;
  if (calls_.size() == kMostCalls) calls_.erase(calls_.begin() + 1, calls_.begin() + kMostCalls / 2);
  call.callers = context_->stack->depth < kDeepestStack ? context_->stack : calls_.back().callers;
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
