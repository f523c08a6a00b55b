#pragma once

#include "system/computer/processors.hpp"

namespace weir {

// A program from `weir mpicc`. There is no virtual memory, so each further process of a node is a moved copy.
class ProcessImage {
 public:
  // Throws an InputError if it was not linked as one.
  explicit ProcessImage(const ElfImage& image);

  const ElfImage& elf() const { return elf_; }
  std::uint64_t code_bytes() const { return code_bytes_; }
  std::uint64_t memory_bytes() const { return elf_.segments().front().size; }

  void load(const Processors& host, std::uint64_t address) const;

 private:
  const ElfImage& elf_;
  std::uint64_t code_bytes_ = 0;
};

}  // namespace weir
