#pragma once

#include <algorithm>

#include "base/component.hpp"
#include "base/time.hpp"

namespace weir {

// A block of the active side, which takes commands one at a time. A call returns its answer at once, and the caller
// then asks when that answer is there. Const members are reads: they take no time and change nothing, so a debugger
// may use them.
class CommandUnit : public Component {
 public:
  using Component::Component;

  // When the last command is answered. A model whose commands take no time leaves this in the past.
  Picos answered() const { return answered_; }

  // The next command needs the other block's last answer.
  void follow(const CommandUnit& other) { busy_until(other.answered_); }

 protected:
  void busy_until(Picos time) { answered_ = std::max(answered_, time); }

 private:
  Picos answered_{0};
};

}  // namespace weir
