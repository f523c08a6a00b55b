#pragma once

#include "cpu/cpu.hpp"

namespace weir {

// In the system's order.
inline std::vector<Cpu*> all_cores(const Component& root) {
  std::vector<Cpu*> cores;
  root.for_each([&](const Component& block) {
    for (Component* inner : block.children()) {
      if (auto* cpu = dynamic_cast<Cpu*>(inner)) cores.push_back(cpu);
    }
  });
  return cores;
}

}  // namespace weir
