#pragma once

#include <optional>
#include <string>
#include <vector>

namespace weir {

// The command line's ways of looking into a run. None changes what is simulated.
struct DebugOptions {
  bool check = false;
  bool trace = false;
  bool pcap = false;
  bool profile = false;
  bool coverage = false;

  std::optional<std::string> gdb_port;  // as typed
  std::vector<std::string> gdb_cores;   // globs

  std::vector<std::string> traced_cores;  // globs, for the instruction trace
  std::optional<std::string> trace_from;  // times, as typed
  std::optional<std::string> trace_until;
};

}  // namespace weir
