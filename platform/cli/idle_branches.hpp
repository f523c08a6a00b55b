#pragma once

#include "cli/commands.hpp"
#include "config/system_params.hpp"

namespace weir {

// Builds the system once for each branch of `when` in the user's files whose condition does not hold, as if it did.
// Returns the errors that lie in those branches. Call it before this process has built a system of its own.
std::vector<std::string> mistakes_in_idle_branches(const RunOptions& options, const SystemParams& params);

}  // namespace weir
