#pragma once

#include "system/elf_image.hpp"

namespace weir {

// The symbols that a flat 64-bit kernel carries for /proc/kallsyms, by address and without sizes. None if it has no
// such tables.
std::vector<ElfImage::Symbol> read_kallsyms(std::string_view kernel);

}  // namespace weir
