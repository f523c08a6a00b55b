#pragma once

#include "system/elf_image.hpp"

namespace weir {

// A handler image in the form that the kernel loads: flat bytes and a list of the addresses in them.
struct HandlerImage {
  static constexpr std::uint64_t kMostThreadLocalAlignment = 64;

  // Throws an InputError if its tables are damaged.
  explicit HandlerImage(const ElfImage& image);

  bool has_startups() const { return startups != startups_end; }

  const ElfImage* elf;
  std::uint32_t linked_at = 0;
  std::uint32_t memory_bytes = 0;  // with the zeroed data that follows `bytes`
  std::uint32_t code_bytes = 0;    // with its constants
  std::uint32_t startups = 0;      // the offset of the pointers to its start-up functions
  std::uint32_t startups_end = 0;
  std::span<const std::uint8_t> bytes;
  std::vector<std::uint32_t> relocations;
  std::vector<std::string> handlers;
};

}  // namespace weir
