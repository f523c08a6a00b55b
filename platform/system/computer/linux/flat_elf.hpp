#pragma once

#include "system/elf_image.hpp"

namespace weir {

// The ELF file of a flat RV64 image at that address, for tools that read only such files. The symbols must be in the
// order of their addresses, and each reaches up to the next.
std::string elf_of_flat_image(std::string_view image, std::uint64_t address, std::span<const ElfImage::Symbol> symbols);

}  // namespace weir
