#pragma once

#include <memory>

#include "iss/engine.hpp"

namespace weir::iss::x86 {

// An engine that turns blocks into x86-64 code. Throws std::runtime_error on any other host.
std::unique_ptr<Engine> make_translator(const BlockRules& rules);

}  // namespace weir::iss::x86
