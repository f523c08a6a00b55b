#pragma once

#include <optional>
#include <set>
#include <string>

#include "iss/instruction.hpp"

namespace weir::gdb {

// A breakpoint or a watchpoint. Neither leaves a mark in the guest's memory.
struct Trigger {
  // In the order of GDB's Z packets.
  enum class Kind : std::uint8_t { breakpoint, hardware_breakpoint, write, read, access };

  iss::Address address;
  Kind kind;
  std::uint64_t bytes;

  auto operator<=>(const Trigger&) const = default;
};

class Triggers {
 public:
  void insert(const Trigger& trigger) { list_for(trigger).insert(trigger); }
  void erase(const Trigger& trigger) { list_for(trigger).erase(trigger); }

  bool breaks_at(iss::Address pc) const { return breaks_in({pc, pc}); }
  bool breaks_in(iss::AddressRange code) const;
  bool has_watchpoints() const { return !watchpoints_.empty(); }
  // If the instruction, whose operand is at `address`, is about to touch watched memory: what a stop reply says of it.
  std::optional<std::string> watches(const iss::Instruction& instruction, iss::Address address) const;

 private:
  std::set<Trigger>& list_for(const Trigger& trigger) {
    return trigger.kind < Trigger::Kind::write ? breakpoints_ : watchpoints_;
  }

  std::set<Trigger> breakpoints_;
  std::set<Trigger> watchpoints_;
};

}  // namespace weir::gdb
