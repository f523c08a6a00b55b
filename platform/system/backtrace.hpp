#pragma once

#include "results/run_record.hpp"
#include "system/call_stack.hpp"

namespace weir {

// One run of a handler, or a process's thread, as its node's hardware and kernel know it.
struct HandlerRun {
  std::string name;
  Cpu* cpu;
  bool is_current;
  // Where the kernel saves its registers, with the PC in place of x0. None before it has run.
  std::optional<std::uint64_t> saved_at;
  // If its memory is not what its core sees at present.
  WordReader read_word = {};
  std::shared_ptr<const Trigger> trigger = {};
};

// Of what the core is executing. `pc` is the place to blame, which after a trap is not the core's own.
Backtrace backtrace_of(const NodeCode& code, Cpu& cpu, std::uint64_t pc);
Backtrace backtrace_of(const NodeCode& code, const HandlerRun& run, std::optional<std::uint64_t> pc);
Backtrace backtrace_of(const NodeCode& code, const std::string& core, const PastStep& step);

}  // namespace weir
