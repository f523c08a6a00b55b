#pragma once

#include <string>

#include "iss/isa.hpp"

namespace weir::iss {

// Names an instruction that is illegal because `isa` lacks its extension, and says what to do. `setting` is the key of
// the core's ISA. It is empty for any other bits.
std::string explain_missing_extension(uint32_t bits, uint64_t pc, const Isa& isa, std::string_view setting);

}  // namespace weir::iss
