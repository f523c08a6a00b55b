#pragma once

#include <unordered_map>

#include "cpu/cpu.hpp"
#include "iss/observer.hpp"
#include "system/node_code.hpp"

namespace weir {

// What all the cores of a profile share: the stacks of function names, and what is known of each instruction.
class ProfileNames {
 public:
  struct Stack {
    const Stack* outer = nullptr;  // null for the empty stack
    std::string function;
    unsigned depth = 0;
  };

  struct Code {
    const ElfImage::Symbol* function;
    std::vector<SourceFrame> frames;  // innermost first, and never empty
  };

  const Stack* empty_stack() const { return &empty_; }
  const Stack* push(const Stack* outer, const Code& code);
  const Code& code_at(CodePlace place);

 private:
  Stack empty_;
  std::map<std::pair<const Stack*, std::string>, Stack> stacks_;
  std::map<std::pair<const ElfImage*, std::uint64_t>, Code> code_;
};

// Follows one core's calls, returns and traps, and charges each cycle to an instruction and the stack it ran under.
class StackFollower final : public iss::Observer {
 public:
  struct Site {
    std::uint64_t pc;
    const ProfileNames::Stack* callers;
    const ProfileNames::Stack* stack;
    const ProfileNames::Code* code;
    iss::Costs costs{};
    Site* next = nullptr;  // what ran after it last time, which saves most look-ups
  };

  StackFollower(Cpu& cpu, const NodeCode& code, ProfileNames& names);

  Cpu& cpu() const { return cpu_; }
  const std::deque<Site>& sites() const { return sites_; }

 private:
  struct Call {
    const ProfileNames::Stack* callers;
    const ElfImage::Symbol* function = nullptr;  // set by its first instruction
    std::uint64_t return_address = 0;
    std::uint64_t stack_pointer = UINT64_MAX;
    bool is_tail = false;
  };

  struct Interrupted {
    Site* site;
    std::vector<Call> calls;
  };

  using SiteKey = std::pair<std::uint64_t, const ProfileNames::Stack*>;
  struct HashSite {
    std::size_t operator()(const SiteKey& key) const { return key.first ^ std::hash<const void*>()(key.second) << 12; }
  };

  void retired(Place place, const iss::Instruction& instruction, Place next, const iss::Costs& costs) override;
  void trapped(Place place, const iss::Trap& trap, Place next, const iss::Costs& costs) override;
  void waited(Place place, const iss::Costs& costs) override { charge(place.pc, costs); }

  void charge(std::uint64_t pc, const iss::Costs& costs);
  Site& site_at(std::uint64_t pc);
  void push(Call call);
  void jump_into(const ElfImage::Symbol* function);
  void return_to(std::uint64_t pc);
  // Its page table and stack pointer tell a kernel's tasks apart.
  using Task = std::pair<std::uint64_t, std::uint64_t>;
  Task present_task() const;
  void resume_at(std::uint64_t pc);
  void start_afresh() { calls_.assign(1, {names_.empty_stack()}); }

  Cpu& cpu_;
  const NodeCode& code_;
  ProfileNames& names_;
  std::deque<Site> sites_;
  std::unordered_map<SiteKey, Site*, HashSite> index_;
  Site* last_ = nullptr;
  std::vector<Call> calls_;
  std::map<Task, Interrupted> interrupted_;
};

}  // namespace weir
