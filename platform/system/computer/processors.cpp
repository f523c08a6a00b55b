#include "system/computer/processors.hpp"

#include <fmt/format.h>

namespace weir {
namespace {

// Descriptors and boot records hold 32-bit addresses.
constexpr Bytes kAddressable = 2_GiB;

}  // namespace

Processors::Core::Core(Component& node, std::uint32_t index, const Presets& kind, Ram& ram, Clint& clint)
    : cpu(make<Cpu>(node.child(fmt::format("cpu{}", index)).with(kind), index)),
      bus(fmt::format("bus{}", index)),
      services(fmt::format("services{}", index), *cpu, ram) {
  cpu->socket.bind(bus.in);
  bus.map(WEIR_RAM_BASE, ram.size(), ram.add_port());
  bus.map(WEIR_CLINT_BASE, WEIR_CLINT_BYTES, clint.attach(*cpu));
  bus.map(WEIR_SERVICES_BASE, WEIR_DEVICE_BYTES, services.registers.socket);
}

Processors::Processors(Component& node, std::uint32_t count, const Presets& kind, const Presets& memory)
    : ram_(make<Ram>(node.child("memory").with(memory), kAddressable)),
      clint_(make<Clint>(node.child("clint"))),
      devices_(node) {
  for (std::uint32_t index = 0; index < count; ++index) cores_.emplace_back(node, index, kind, *ram_, *clint_);
}

const ElfImage& Processors::open_image(Environment& environment, const Value& path, std::uint32_t kind) const {
  const ElfImage& image = environment.image(path);
  image.check_stamp(kind);
  for (const Core& core : cores_) image.check_runs_on(*core.cpu);
  return image;
}

}  // namespace weir
