#pragma once

#include "debug/gdb/inferior.hpp"

namespace weir::gdb {

// The text that answers `monitor COMMAND` while GDB has `current` selected.
std::string run_monitor_command(std::string_view command, const Environment& environment, const Thread& current);

// Such as "running", or "waits for an interrupt".
std::string describe_state(const Cpu& cpu);

}  // namespace weir::gdb
