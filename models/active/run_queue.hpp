#pragma once

#include "active/invocation.hpp"
#include "base/ring.hpp"
#include "kernel/device.hpp"

namespace weir {

// The invocations of one CPU. The kernel is interrupted only when there is something better to run: when the current
// one waits or has used up its slice, and another is ready.
class RunQueue {
 public:
  Wire interrupt;

  // `wake` makes the CPU try a blocked access again.
  RunQueue(Device& owner, Picos slice, std::function<void()> wake);

  Invocation* current() const { return current_; }
  std::uint32_t runnable() const {
    return ready_.size() + (current_ != nullptr && current_->state == Invocation::State::ready ? 1 : 0);
  }
  // The first of those that wait for the CPU, or null.
  const Invocation* first_ready() const { return ready_.empty() ? nullptr : ready_.front(); }

  void make_ready(Invocation& invocation);
  void block_current(Invocation::State reason);
  void finish_current();

  // Until next(), the CPU needs no interrupt: it is woken when one is ready.
  void await_next() { awaits_next_ = true; }
  // Puts the current one aside, and returns the new current one or null.
  Invocation* next();

  // Starts the slice again. It is at least as long as the switch took, so every turn makes progress.
  void restart_slice();

 private:
  void update();

  Picos slice_;
  std::function<void()> wake_;
  Invocation* current_ = nullptr;
  Ring<Invocation*> ready_;
  bool awaits_next_ = false;
  Picos switched_at_{0};
  Picos slice_end_{0};
  Timer slice_timer_;
};

}  // namespace weir
