#pragma once

#include <nlohmann/json_fwd.hpp>

#include "results/run_record.hpp"

namespace weir {

// Adds `topology` and `utilization` to a result. In a system too large to draw, nodes of one name are one.
void add_topology(const RunRecord& run, nlohmann::json& result);

}  // namespace weir
