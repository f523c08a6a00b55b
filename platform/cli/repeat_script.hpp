#pragma once

#include "cli/commands.hpp"
#include "results/output_folder.hpp"

namespace weir {

// finding.sh, which makes the same run again.
void write_repeat_script(const RunOptions& options, std::uint64_t seed, OutputFolder& outputs);

}  // namespace weir
