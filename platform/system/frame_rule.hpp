#pragma once

#include <array>

#include "system/elf_image.hpp"

namespace weir {

// How to get from a function's registers, at one of its instructions, to those of its caller.
struct FrameRule {
  // The caller's stack pointer is this register plus this offset.
  unsigned base = 2;
  std::int64_t offset = 0;
  // Where each register is saved, from the caller's stack pointer. The others still have the caller's values.
  std::array<std::optional<std::int64_t>, 32> saved{};
};

// From DWARF's call frame information, or else from the function's prologue. None if the function is unknown.
std::optional<FrameRule> frame_rule_at(const ElfImage& image, std::uint64_t address);

}  // namespace weir
