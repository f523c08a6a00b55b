#pragma once

#include <deque>

#include <weir/abi/memory_map.h>

#include "system/computer/node_devices.hpp"

namespace weir {

// Cores with their memory and CLINT: those of a computer, or of a part that has its own.
class Processors {
 public:
  // What the software needs. Its presets go before those of the kind of core and of memory.
  struct Needs {
    const Presets* core = nullptr;
    const Presets* memory = nullptr;
    bool is_bare = false;  // It has no services, and its memory can move.
    bool has_large_memory = false;
  };

  // Build it in the constructor of `node`. `memory` has the presets of the block of that name.
  Processors(Component& node, std::uint32_t count, const Presets& kind, const Presets& memory, const Needs& needs);
  Processors(Component& node, std::uint32_t count, const Presets& kind, const Presets& memory)
      : Processors(node, count, kind, memory, Needs{}) {}

  // Once all else is on the cores' buses.
  void add_devices(NodeDevices::Cores cores = NodeDevices::Cores::run_programs) { devices_.build(cores); }

  Ram& ram() const { return *ram_; }
  std::uint64_t ram_base() const { return ram_base_ ? **ram_base_ : WEIR_RAM_BASE; }
  const Clint& clint() const { return *clint_; }
  void start_all(std::uint64_t pc) {
    for (Core& core : cores_) core.cpu->start(pc);
  }
  Core& first() { return cores_.front(); }
  Cpu& first_cpu() const { return *cores_.front().cpu; }
  std::deque<Core>& cores() { return cores_; }
  const std::deque<Core>& cores() const { return cores_; }

  // Checks that it is an image of that kind, for this version and these cores.
  const ElfImage& open_image(Environment& environment, const Value& path, std::uint32_t kind) const;

  // For firmware that has the memory to itself, up to `record`. Returns where the first core is to start.
  std::uint64_t load_firmware(Environment& environment, const Value& path, std::uint32_t kind, std::uint64_t record);

  template <class T>
  void store(std::uint64_t address, std::span<const T> values) const;

 private:
  void let_memory_move();

  std::unique_ptr<Ram> ram_;
  std::optional<Param<std::uint64_t>> ram_base_;  // Only a bare program can have its memory elsewhere.
  std::unique_ptr<Clint> clint_;
  std::deque<Core> cores_;
  NodeDevices devices_;
};

template <class T>
void Processors::store(std::uint64_t address, std::span<const T> values) const {
  ram_->load(address - WEIR_RAM_BASE, {reinterpret_cast<const std::uint8_t*>(values.data()), values.size_bytes()});
}

}  // namespace weir
