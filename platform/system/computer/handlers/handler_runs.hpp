#pragma once

#include "active/active_side.hpp"
#include "system/computer/processors.hpp"

namespace weir {

// Tells reports which run of a handler a finding is about. `frames` is the boot record's.
Environment::HandlerFinder handler_finder(const ActiveSide& side, const Processors& processors, std::uint32_t frames);

}  // namespace weir
