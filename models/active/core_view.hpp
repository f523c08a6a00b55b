#pragma once

#include "active/invocation.hpp"
#include "base/component.hpp"

namespace weir {

// What the checkers and the handlers' figures need to know of a CPU. None of it is hardware, and none takes time.
class CoreView {
 public:
  struct FaultyAccess {
    std::uint64_t pc;
    std::uint64_t address;
  };

  virtual ~CoreView() = default;

  virtual const Component& core() const = 0;
  virtual const Clock& clock() const = 0;
  virtual std::uint64_t pc() const = 0;
  virtual std::uint32_t stack_pointer() const = 0;
  virtual FaultyAccess last_trap() const = 0;
  virtual bool in_kernel() const = 0;
  virtual bool asleep() const = 0;
  // Executing and waiting for memory, since the start.
  virtual Cycles working_cycles() const = 0;

  // Whether it is in a function of the C library that reads a string a word at a time.
  virtual bool scans_string() const = 0;
  // What to report if that stack pointer is below the invocation's stack, and otherwise nothing.
  virtual std::string stack_overflow(const Invocation& invocation, std::uint32_t stack_pointer) const = 0;

  // The invocation is about to run for the first time.
  virtual void starts(const Invocation& invocation) = 0;
};

}  // namespace weir
