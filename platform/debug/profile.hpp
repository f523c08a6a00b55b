#pragma once

#include "debug/instrument.hpp"

namespace weir {

// --profile: cycles by function, line and stack.
std::unique_ptr<Instrument> make_profile(System& system);

}  // namespace weir
