#pragma once

#include <array>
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
  // For code that has no function: the name of a guest's own image in brackets, or else empty.
  std::string label() const {
    return image == nullptr || image->is_on_disk() ? "" : "[" + image->path().string() + "]";
  }
  bool operator==(const CodePlace&) const = default;
};

// The integer registers, with the PC in place of x0.
using SavedRegisters = std::array<std::uint64_t, 32>;

// Linux, which loads code by itself, as one of its cores sees it. Its own addresses have the top bit set, and while it
// runs, tp points to the present task.
class LinuxView {
 public:
  struct Crash {
    SavedRegisters registers;
    bool is_trap;
  };

  // Before the run. Its kernel, and then each module as it comes, are placed only if this is called.
  virtual void place_images() = 0;
  virtual CodePlace find(std::uint64_t pc) = 0;
  // Empty if that is no task.
  virtual std::string name_of_task(std::uint64_t task) = 0;
  // Where the kernel gave up, if that was on this core and its images are placed.
  virtual std::optional<Crash> crash() const = 0;

  static bool is_kernels(std::uint64_t address) { return address >> 63 != 0; }

 protected:
  ~LinuxView() = default;
};

// The images in one node's memory.
struct NodeCode {
  struct Placement {
    const ElfImage* image;
    std::int64_t bias;  // how far above where it was linked

    bool operator==(const Placement&) const = default;
  };

  std::vector<Placement> placements = {};
  // For a core that can page: where an address leads at present.
  std::function<std::optional<std::uint64_t>(std::uint64_t)> to_physical = {};
  LinuxView* system = nullptr;
  // They hear of each image that comes later.
  mutable std::vector<std::function<void(const Placement&)>> watchers = {};

  void add(const Placement& placement) {
    placements.push_back(placement);
    for (const auto& watcher : watchers) watcher(placement);
  }

  void for_each_now_and_later(std::function<void(const Placement&)> action) const {
    for (const Placement& placement : placements) action(placement);
    watchers.push_back(std::move(action));
  }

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
    return system != nullptr ? system->find(pc) : CodePlace{nullptr, pc};
  }
};

}  // namespace weir
