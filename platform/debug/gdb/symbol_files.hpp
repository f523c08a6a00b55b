#pragma once

#include <map>

#include "system/elf_image.hpp"

namespace weir::gdb {

// Copies on disk of the images that GDB could not read otherwise. They last until the session ends.
class SymbolFiles {
 public:
  SymbolFiles() = default;
  SymbolFiles(const SymbolFiles&) = delete;
  SymbolFiles& operator=(const SymbolFiles&) = delete;
  ~SymbolFiles() { remove(); }

  // Throws an InputError if it cannot be written.
  const std::filesystem::path& copy_of(const ElfImage& image);
  void remove();

 private:
  std::filesystem::path folder_;
  std::map<const ElfImage*, std::filesystem::path> copies_;
};

}  // namespace weir::gdb
