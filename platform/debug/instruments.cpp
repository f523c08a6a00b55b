#include "base/decimal.hpp"
#include "base/error.hpp"
#include "debug/capture.hpp"
#include "debug/coverage.hpp"
#include "debug/gdb/session.hpp"
#include "debug/instruction_trace.hpp"
#include "debug/instrument.hpp"
#include "debug/profile.hpp"
#include "debug/timeline.hpp"

namespace weir {
namespace {

std::uint16_t port_number(const std::string& text) {
  if (const auto port = decimal_up_to(text, UINT16_MAX)) return *port;
  throw InputError("--gdb " + text, "a port is a number from 1 to 65535, or 0 for any that is free");
}

}  // namespace

Instruments attach_instruments(System& system, const DebugOptions& options) {
  for (const auto& [wanted, flag] :
       {std::pair{options.trace, "--trace"}, {options.pcap, "--pcap"}, {options.coverage, "--coverage"}}) {
    if (wanted && !system.environment().outputs().enabled())
      throw InputError(std::string(flag) + " writes a file, so it needs --out DIR");
  }
  const TimeWindow window(options);
  if (options.trace || options.pcap || options.gdb_port || !options.traced_cores.empty())
    system.simulation().scheduler().keep_in_order();
  Instruments instruments;
  if (options.trace) instruments.push_back(make_timeline(system, window));
  if (options.pcap) instruments.push_back(make_capture(system, window));
  if (options.profile) instruments.push_back(make_profile(system));
  if (options.coverage) instruments.push_back(make_coverage(system));
  if (!options.traced_cores.empty()) instruments.push_back(make_instruction_trace(system.environment(), options));
  // Last, so that the others have started before it waits.
  if (options.gdb_port)
    instruments.push_back(
        std::make_unique<gdb::Session>(system.environment(), port_number(*options.gdb_port), options.gdb_cores));
  return instruments;
}

}  // namespace weir
