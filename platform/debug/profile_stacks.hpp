#pragma once

#include <unordered_map>

#include "cpu/cpu.hpp"
#include "iss/observer.hpp"
#include "system/node_code.hpp"

namespace weir {

inline void add_costs(iss::Costs& sum, const iss::Costs& costs) {
  for (std::size_t activity = 0; activity < costs.size(); ++activity) sum[activity] += costs[activity];
}

// What all the cores of a profile share: the stacks of function names, and what is known of each instruction.
class ProfileNames {
 public:
  struct Stack {
    const Stack* outer = nullptr;  // null for the empty stack
    std::string function;
    unsigned depth = 0;
  };

  // What the instructions of one line in one copy of a function have in common.
  struct Code {
    const ElfImage::Symbol* function;
    std::vector<SourceFrame> frames;  // innermost first, and never empty
    const Stack* alone = nullptr;     // its stack without any caller
  };

  const Stack* empty_stack() const { return &empty_; }
  // The stack that all those of a process start with.
  const Stack* stack_of_task(const std::string& name);
  const Stack* push(const Stack* outer, const Code& code);
  // The same calls, on `to` in place of `from`.
  const Stack* move(const Stack* stack, const Stack* from, const Stack* to);
  const Code& code_at(CodePlace place);

 private:
  const Stack* push(const Stack* outer, const std::string& function);

  Stack empty_;
  std::map<std::pair<const Stack*, std::string>, Stack> stacks_;
  using CodeKey =
      std::tuple<const ElfImage*, const ElfImage::Symbol*, const SourceMap::Instance*, const SourceFile*, unsigned>;
  std::map<CodeKey, Code> code_;
};

// Follows one core's calls, returns and traps, and charges each cycle to an instruction and to the stack it ran under.
class StackFollower final : public iss::Observer {
 public:
  using Stack = ProfileNames::Stack;

  // A function, with those that are inlined in it there, under one stack of callers.
  struct Context {
    const Stack* callers = nullptr;
    const Stack* stack = nullptr;
    iss::Costs costs{};
  };

  // An instruction.
  struct Site {
    std::uint64_t pc;
    const ProfileNames::Code* code;
    NodeCode::Placement placement{};
    // Another process may have other code at that address, so a process's site holds only for one stay in user mode.
    std::uint64_t holds_until = UINT64_MAX;
    // What held last time, which saves most look-ups.
    std::array<Site*, 2> next{};  // without a jump, and with one
    Context* context = nullptr;
    iss::Costs costs{};
  };

  struct Call {
    const Stack* callers;
    const ElfImage::Symbol* function = nullptr;  // set by its first instruction
    std::uint64_t return_address = 0;
    std::uint64_t stack_pointer = UINT64_MAX;
    bool is_tail = false;
  };

  // The stacks of the tasks that are not running.
  struct SuspendedStacks {
    struct Interrupted {
      std::uint64_t pc = 0;
      const ElfImage::Symbol* function = nullptr;
      std::vector<Call> calls;  // none once it has been resumed
    };
    // Linux's own pointer to the task, or else its page table; its stack pointer; and its mode.
    using Key = std::tuple<std::uint64_t, std::uint64_t, iss::Privilege>;

    std::map<Key, Interrupted> by_traps;
    std::map<std::uint64_t, std::vector<Call>> by_switches;
  };

  using ContextKey = std::pair<const Stack*, const Stack*>;  // the callers, and the code alone
  struct HashContext {
    std::size_t operator()(const ContextKey& key) const {
      return std::hash<const void*>()(key.first) * 31 + std::hash<const void*>()(key.second);
    }
  };
  using Contexts = std::unordered_map<ContextKey, Context, HashContext>;

  StackFollower(Cpu& cpu, const NodeCode& code, ProfileNames& names, SuspendedStacks& suspended);

  Cpu& cpu() const { return cpu_; }
  const std::deque<Site>& sites() const { return sites_; }
  const Contexts& contexts() const { return contexts_; }

 private:
  void retired(Place place, const iss::Instruction& instruction, Place next, const iss::Costs& costs) override;
  void trapped(Place place, const iss::Trap& trap, Place next, const iss::Costs& costs) override;
  void waited(Place place, const iss::Costs& costs) override { charge(place.pc, costs); }

  void charge(std::uint64_t pc, const iss::Costs& costs);
  void enter_context(Site& site);
  Site& site_at(std::uint64_t pc);
  Site& look_up(std::uint64_t pc);
  void forget_sites();
  void push(Call call);
  void jump_into(const ElfImage::Symbol* function);
  void return_to(std::uint64_t pc);
  SuspendedStacks::Key task_in(iss::Privilege mode) const;
  void resume_at(Place place);
  void switch_to(std::uint64_t task);
  void follow_name_of_task();
  void start_afresh() { calls_.assign(1, {root_}); }

  Cpu& cpu_;
  const NodeCode& code_;
  ProfileNames& names_;
  SuspendedStacks& suspended_;
  std::deque<Site> sites_;
  std::unordered_map<std::uint64_t, Site*> latest_at_;
  std::map<std::tuple<std::uint64_t, const ElfImage*, std::int64_t>, Site*> of_processes_;
  Contexts contexts_;
  Site* last_;
  Context* context_ = nullptr;  // of `last_`
  std::vector<Call> calls_;
  const Stack* root_ = names_.empty_stack();
  std::uint64_t task_ = 0;
  std::uint64_t stays_in_user_mode_ = 0;
};

}  // namespace weir
