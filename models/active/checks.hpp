#pragma once

#include "base/param.hpp"

namespace weir {

// Which of a handler's mistakes end the run. Checking takes no simulated time.
class Checks : public Component {
 public:
  using Component::Component;

  Param<bool> use_after_release{*this, "use_after_release", true, "Report an access to a buffer that was released"};
  Param<bool> bounds{*this, "bounds", true, "Report an access outside a message, a stream or the send buffer"};
  Param<bool> leaks{*this, "leaks", true, "Report a handler that returns without releasing all of its stream"};
  Param<bool> overlap{*this, "overlap", true, "Report a range of a stream, or a stream's name, that is used twice"};
  Param<bool> stack{*this, "stack", true, "Report a stack overflow as such, and not as the trap that it causes"};
  Param<std::uint64_t> cycle_limit{*this, "cycle_limit", 0, "Cycles that one invocation may take; 0 is no limit"};
  Param<std::uint64_t> progress_limit{*this, "progress_limit", 500'000'000,
                                      "Cycles that a handler may run without releasing a buffer; 0 is no limit"};
  Param<std::uint64_t> packet_limit{*this, "packet_limit", 20'000'000,
                                    "Cycles that a handler may spend on one packet; 0 is no limit"};
};

}  // namespace weir
