#pragma once

#include "debug/instrument.hpp"

namespace weir {

// --trace-instructions: writes instructions.txt, or to standard error if there is no output folder.
std::unique_ptr<Instrument> make_instruction_trace(Environment& environment, const DebugOptions& options);

}  // namespace weir
