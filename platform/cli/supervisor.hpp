#pragma once

#include <chrono>

#include "cli/memory_guard.hpp"
#include "debug/instrument.hpp"

namespace weir {

// While it lives, Ctrl-C or a lack of memory ends the run in good order, and a long run shows a progress line if stderr
// is a terminal.
class Supervisor {
 public:
  Supervisor(Environment& environment, const Instruments& instruments);
  Supervisor(const Supervisor&) = delete;
  Supervisor& operator=(const Supervisor&) = delete;
  ~Supervisor();

 private:
  void attend();

  Simulation& simulation_;
  const Console& console_;
  const Instruments& instruments_;
  MemoryGuard memory_;
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
  bool line_shown_ = false;
};

}  // namespace weir
