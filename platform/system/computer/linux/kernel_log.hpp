#pragma once

#include <deque>

#include "kernel/simulation.hpp"

namespace weir {

// The last lines that a kernel has printed on its console, which say why it gave up.
class KernelLog {
 public:
  // Returns the line that this character ends, if any.
  std::optional<std::string> add(char character);

  // Nothing, unless it has panicked.
  std::vector<Finding> panic(const Component& node) const;
  // Whether the last line is the one with which a kernel stops for good.
  bool has_stopped() const;
  // The last line, if it says that. The kernel would go on with a part of its files.
  std::optional<std::string> unpacking_failure() const;

 private:
  std::string unfinished_;
  std::deque<std::string> lines_;  // without their times
};

}  // namespace weir
