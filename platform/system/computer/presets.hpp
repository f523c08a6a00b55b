#pragma once

#include "base/config.hpp"

namespace weir {

// Whether the node with this configuration will be a computer that runs programs and has the part. It marks the
// settings that it reads as used.
bool will_have_part(const Config& node, const std::string& part);

}  // namespace weir
