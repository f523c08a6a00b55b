#pragma once

#include "active/checks.hpp"
#include "active/core_view.hpp"
#include "active/invocation.hpp"
#include "kernel/device.hpp"

namespace weir {

// Charges one CPU's working cycles to the invocation that it runs, and reports one that passes a limit.
class CycleMeter {
 public:
  // `over_limit` is called while the CPU is in the handler's own code.
  CycleMeter(Device& owner, const Checks& checks, const CoreView& core, std::function<void(std::string)> over_limit);

  // Null for none.
  void switch_to(Invocation* invocation);
  // Charges the cycles since the last time.
  void settle();
  void note_progress();
  void note_register_use();

  // No timer is left running while the handler waits, so that a deadlock is seen when it happens.
  void pause() { timer_.cancel(); }
  void resume();

  // Empty if the invocation is within its limits.
  std::string excess(const Invocation& invocation) const;

 private:
  struct Limit {
    Cycles allowed;  // 0 for any number
    Cycles used;
    const char* parameter;
    const char* advice;
  };

  std::array<Limit, 2> limits_of(const Invocation& invocation) const;
  void inspect();

  const Checks& checks_;
  const CoreView& core_;
  std::function<void(std::string)> over_limit_;
  Invocation* running_ = nullptr;
  Cycles settled_ = 0;
  std::uint32_t looks_in_kernel_ = 0;
  Timer timer_;
};

}  // namespace weir
