#pragma once

#include <cstdint>

namespace weir::iss {

// Bits `high` down to `low` of `word`, moved to start at bit `to`.
constexpr uint32_t field(uint32_t word, unsigned high, unsigned low, unsigned to = 0) {
  return (word >> low & ((2U << (high - low)) - 1)) << to;
}

constexpr int32_t sign_extend(uint32_t value, unsigned width) {
  return static_cast<int32_t>(value << (32 - width)) >> (32 - width);
}

}  // namespace weir::iss
