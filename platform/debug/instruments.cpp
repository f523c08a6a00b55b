#include "debug/instrument.hpp"

namespace weir {

Instruments attach_instruments(System& system, const DebugOptions& options) {
  for (const auto& [wanted, flag] :
       {std::pair{options.trace, "--trace"}, {options.pcap, "--pcap"}, {options.coverage, "--coverage"}}) {
    if (wanted && !system.environment().outputs().enabled())
      throw InputError(std::string(flag) + " writes a file, so it needs --out DIR");
  }
  Instruments instruments;
  return instruments;
}

}  // namespace weir
