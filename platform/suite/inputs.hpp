#pragma once

#include "suite/suite.hpp"

namespace weir {

// The suite's own files, and whatever its cases' systems and settings would name if they were paths.
// It changes the working directory for a while, so call it before there are other threads.
std::vector<std::filesystem::path> possible_inputs(const Suite& suite);

}  // namespace weir
