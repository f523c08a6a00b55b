#pragma once

#include <filesystem>

#include "results/estimate/inputs.hpp"

namespace weir {

// What a finished run of a device cluster says of itself.
struct ObservedRun {
  std::string mode;
  double throughput;
};

// Replaces in `defaults` the machine's size and whatever the run measured. Throws an InputError.
ObservedRun observe_run(const std::filesystem::path& folder, EstimateDefaults& defaults);

}  // namespace weir
