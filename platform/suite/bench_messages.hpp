#pragma once

#include "suite/difference.hpp"
#include "suite/run_result.hpp"

namespace weir {

// The messages that reached these nodes in order of arrival, from whichever files of the run they were saved to.
// Throws an InputError if some were not saved.
Pieces bench_messages(const std::filesystem::path& folder, const RunResult& result, const std::set<std::string>& nodes);

}  // namespace weir
