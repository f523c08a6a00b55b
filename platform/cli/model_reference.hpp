#pragma once

#include <string>

#include "base/registry.hpp"

namespace weir {

// A model describes itself by being built, once, under `root`. Paths are from inside it.
Recorder declarations_of(const ModelEntry& model, Component& root);
Recorder seen_from_inside(Recorder declarations);

// Such as "assumed: five metres of cable", or nothing.
std::string describe(Origin origin);

}  // namespace weir
