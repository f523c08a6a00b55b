#include "active/cpu_clock.hpp"

#include "base/text.hpp"

namespace weir {

Frequency cpu_clock_of(const Component& block) {
  const std::string& name = block.config().name();
  const std::string index = name.substr(without_index(name).size());
  const std::string wanted = "cpu" + (index.empty() ? "0" : index);
  for (const Component* sibling : block.config().parent()->children()) {
    if (sibling->config().name() != wanted) continue;
    // The CPU was built first, and so has checked it.
    if (const Setting* clock = sibling->config().find("clock").winner())
      return Quantity<Frequency>::parse(clock->values.front().text);
  }
  return 500_MHz;
}

}  // namespace weir
