#pragma once

#include "debug/instrument.hpp"

namespace weir {

// Looks for races and memory errors if they are `wanted`, and takes the reports of code that was built with the
// compiler's sanitizers in any case.
std::unique_ptr<Instrument> make_checker(System& system, bool wanted);

}  // namespace weir
