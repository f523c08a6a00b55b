#pragma once

#include "debug/instrument.hpp"
#include "debug/window.hpp"

namespace weir {

// --pcap: every packet once, as it leaves the node that made it, and a dissector that knows this system's names.
std::unique_ptr<Instrument> make_capture(System& system, TimeWindow window);

}  // namespace weir
