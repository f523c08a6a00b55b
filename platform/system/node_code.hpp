#pragma once

#include <functional>

#include "system/elf_image.hpp"

namespace weir {

// An address as it was linked, in its image.
struct CodePlace {
  const ElfImage* image = nullptr;  // null if the address is in no image's code
  std::uint64_t address = 0;

  const ElfImage::Symbol* function() const { return image != nullptr ? image->function_at(address) : nullptr; }
  std::vector<SourceFrame> frames() const {
    return image != nullptr ? image->source().frames_at(address) : std::vector<SourceFrame>();
  }
  bool operator==(const CodePlace&) const = default;
};

// The images in one node's memory.
struct NodeCode {
  struct Placement {
    const ElfImage* image;
    std::int64_t bias;  // how far above where it was linked
  };

  std::vector<Placement> placements;
  // For a core that can page: where an address leads at present.
  std::function<std::optional<std::uint64_t>(std::uint64_t)> to_physical;

  CodePlace find(std::uint64_t pc) const {
    if (const std::optional<std::uint64_t> physical = to_physical ? to_physical(pc) : std::nullopt) {
      for (const auto& [image, bias] : placements) {
        const std::optional<std::uint64_t> linked = image->link_address_of(*physical - bias);
        if (linked && image->is_code(*linked)) return {image, *linked};
      }
    }
    // Code may also have been copied to where it was linked.
    for (const auto& [image, bias] : placements) {
      if (image->is_code(pc - bias)) return {image, pc - bias};
    }
    return {nullptr, pc};
  }
};

}  // namespace weir
