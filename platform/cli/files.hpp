#pragma once

#include "cli/commands.hpp"

namespace weir {

// `weir validate --files`: checks a system, and prints the absolute path of each file or folder that a run reads.
int files_command(const RunOptions& options);

}  // namespace weir
