#pragma once

#include <utility>

namespace weir {

// Builds an object that lasts until the process ends: taking SystemC modules apart is quadratic in their number.
template <class T, class... Args>
T& undestroyed(Args&&... args) {
  return *new T(std::forward<Args>(args)...);
}

}  // namespace weir
