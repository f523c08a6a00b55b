#pragma once

#include <optional>

#include <weir/abi/boot.h>

#include "base/param.hpp"

struct Elf;

namespace weir {

// What an ELF file's first pages say of the kind of program that it is.
struct ElfHead {
  unsigned xlen = 64;
  bool names_linux = false;
  // Even a program with no C library starts where the linker for Linux puts it.
  bool lies_as_for_linux = false;
  std::optional<weir_image_stamp> stamp;

  ElfHead() = default;
  explicit ElfHead(Elf* elf);
  // For choices that are made before the image is loaded, which reports whatever is wrong with the file.
  explicit ElfHead(const Value& path);

  bool is_linux() const { return xlen == 64 && (names_linux || lies_as_for_linux); }
};

}  // namespace weir
