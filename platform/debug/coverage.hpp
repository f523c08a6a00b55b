#pragma once

#include "debug/instrument.hpp"

namespace weir {

// --coverage: how often each line, function and branch ran.
std::unique_ptr<Instrument> make_coverage(System& system);

}  // namespace weir
