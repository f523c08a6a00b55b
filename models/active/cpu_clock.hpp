#pragma once

#include "base/component.hpp"
#include "base/quantity.hpp"

namespace weir {

// The clock of the CPU that a block of an active side serves: `cpu3` for `atb3`, and `cpu0` for a block that all share.
// With no such CPU beside it, as in `weir models`, it is the paper's.
Frequency cpu_clock_of(const Component& block);

}  // namespace weir
