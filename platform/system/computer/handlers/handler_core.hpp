#pragma once

#include "active/core_view.hpp"
#include "cpu/cpu.hpp"
#include "system/computer/handlers/handler_stacks.hpp"

namespace weir {

// Shows an active side one of the CPUs that run its handlers.
class HandlerCore final : public CoreView {
 public:
  using FunctionAt = std::function<std::string(std::uint64_t pc)>;

  HandlerCore(Cpu& cpu, HandlerStacks& stacks, FunctionAt function_at)
      : cpu_(cpu), stacks_(stacks), function_at_(std::move(function_at)) {}

  const Component& core() const override { return cpu_; }
  const Clock& clock() const override { return cpu_.clock(); }
  std::uint64_t pc() const override { return cpu_.pc(); }
  std::uint32_t stack_pointer() const override { return cpu_.reg(2); }
  FaultyAccess last_trap() const override { return {cpu_.hart().last_trap().pc, cpu_.hart().last_trap().value}; }
  bool in_kernel() const override { return !cpu_.in_user_mode(); }
  // Only a sleeping core falls behind the simulation.
  bool asleep() const override { return cpu_.local_time() < now(); }
  Cycles working_cycles() const override {
    cpu_.fall_back();
    const iss::Costs costs = cpu_.hart().costs();
    return costs[static_cast<std::size_t>(iss::Activity::busy)] +
           costs[static_cast<std::size_t>(iss::Activity::cache_stall)];
  }

  bool scans_string() const override;
  std::string stack_overflow(const Invocation& invocation, std::uint32_t stack_pointer) const override;
  void starts(const Invocation& invocation) override { stacks_.prepare(invocation); }

 private:
  Cpu& cpu_;
  HandlerStacks& stacks_;
  FunctionAt function_at_;
};

}  // namespace weir
