#pragma once

#include "system/environment.hpp"

namespace weir {

// Starts the waveform of each RTL block that asks for one, and completes it when the run ends.
void record_waveforms(Environment& environment);

}  // namespace weir
