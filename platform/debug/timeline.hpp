#pragma once

#include "debug/instrument.hpp"
#include "debug/window.hpp"

namespace weir {

// --trace
std::unique_ptr<Instrument> make_timeline(System& system, TimeWindow window);

}  // namespace weir
