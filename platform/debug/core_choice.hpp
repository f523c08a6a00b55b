#pragma once

#include "cpu/cpu.hpp"

namespace weir {

// The cores that any of the globs matches, by their own name or their node's, in the system's order.
// Throws an InputError that names `flag` for a glob that matches none.
std::vector<Cpu*> cores_matching(Simulation& simulation, const std::vector<std::string>& globs, const char* flag);

}  // namespace weir
