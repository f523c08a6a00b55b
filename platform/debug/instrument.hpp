#pragma once

#include <memory>
#include <vector>

#include "debug/options.hpp"
#include "system/system.hpp"

namespace weir {

// Something that watches a run without changing it.
class Instrument {
 public:
  virtual ~Instrument() = default;

  // Once the output folder exists, before the first instruction.
  virtual void start() {}
  // Soon after a signal has requested the simulation's attention.
  virtual void attend() {}
  // However the run ended, and before the output files take their names.
  virtual void finish(const RunRecord& /*record*/) {}
  // For standard error, after the run's own summary.
  virtual std::string summary() const { return ""; }
};

using Instruments = std::vector<std::unique_ptr<Instrument>>;

// Those that the options ask for. Throws an InputError for options that cannot be met.
Instruments attach_instruments(System& system, const DebugOptions& options);

}  // namespace weir
