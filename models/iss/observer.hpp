#pragma once

#include <array>

#include "iss/instruction.hpp"

namespace weir::iss {

// Cycles, indexed by Activity.
using Costs = std::array<Cycles, 5>;

// Follows one hart instruction by instruction. Being observed makes a hart slower, and changes none of its results.
// Every cycle is reported exactly once, so the costs add up to the core's counters. During a call the hart's PC,
// registers and time are exact. An observer must not wait for simulated time.
class Observer {
 public:
  struct Place {
    Address pc = 0;
    Privilege privilege = Privilege::machine;
  };

  virtual ~Observer() = default;

  // An observer that needs only some instructions lets the hart run the others at full speed. It then hears of those,
  // of traps and maybe of more, and its costs mean nothing. After an answer changes, call Hart::reconsider_observers().
  virtual bool needs_all() const { return true; }
  virtual bool needs(AddressRange /*code*/) const { return false; }

  // The instruction has been fetched. It will retire, trap, or block; after blocking it starts again.
  virtual void starting(Place /*place*/, const Instruction& /*instruction*/) {}
  // No instruction can be fetched here. The fault follows, unless the observer moves the PC.
  virtual void missing(Place /*place*/) {}
  // The costs include the fetch. `next` has another privilege only after `mret` or `sret`.
  virtual void retired(Place /*place*/, const Instruction& /*instruction*/, Place /*next*/, const Costs& /*costs*/) {}
  // An instruction that raises an exception, such as `ecall`, does not retire. `next` is the trap handler, or `place`
  // again if there is none and the hart stops.
  virtual void trapped(Place /*place*/, const Trap& /*trap*/, Place /*next*/, const Costs& /*costs*/) {}
  // Cycles that no retirement accounts for: the sleep in a `wfi` or `wrs` that has retired, or the wait of an access
  // that blocked. `place` is that instruction's.
  virtual void waited(Place /*place*/, const Costs& /*costs*/) {}
};

}  // namespace weir::iss
