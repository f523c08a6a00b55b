#pragma once

#include <deque>

#include <weir/abi/memory_map.h>

#include "bus/bus.hpp"
#include "devices/clint/clint.hpp"
#include "system/computer/guest_services.hpp"
#include "system/computer/node_devices.hpp"

namespace weir {

// What every node with cores has: a memory and a CLINT, and for each core a bus that reaches them and its services.
class Processors {
 public:
  struct Core {
    Core(Component& node, std::uint32_t index, const Presets& kind, Ram& ram, Clint& clint);

    std::unique_ptr<Cpu> cpu;
    Bus bus;
    GuestServices services;
  };

  // Build it in the node's constructor. `memory` has the presets of the block of that name.
  Processors(Component& node, std::uint32_t count, const Presets& kind, const Presets& memory);

  Ram& ram() const { return *ram_; }
  const Clint& clint() const { return *clint_; }
  NodeDevices& devices() { return devices_; }
  std::deque<Core>& cores() { return cores_; }
  const std::deque<Core>& cores() const { return cores_; }

  // Checks that it is an image of that kind, for this version and these cores.
  const ElfImage& open_image(Environment& environment, const Value& path, std::uint32_t kind) const;

  template <class T>
  void store(std::uint64_t address, std::span<const T> values) const;

 private:
  std::unique_ptr<Ram> ram_;
  std::unique_ptr<Clint> clint_;
  std::deque<Core> cores_;
  NodeDevices devices_;
};

template <class T>
void Processors::store(std::uint64_t address, std::span<const T> values) const {
  ram_->load(address - WEIR_RAM_BASE, {reinterpret_cast<const std::uint8_t*>(values.data()), values.size_bytes()});
}

}  // namespace weir
