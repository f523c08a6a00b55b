#pragma once

#include "base/component.hpp"

namespace weir {

// A node that can take input from the real world as the run goes.
class LiveInput {
 public:
  virtual ~LiveInput() = default;
  virtual bool is_live() const = 0;
};

// A run with live input is not repeatable, and an interrupt is its normal end.
inline bool has_live_input(const Component& root) {
  for (const Component* node : root.children()) {
    const auto* input = dynamic_cast<const LiveInput*>(node);
    if (input != nullptr && input->is_live()) return true;
  }
  return false;
}

}  // namespace weir
