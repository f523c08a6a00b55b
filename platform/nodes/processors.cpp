#include "nodes/processors.hpp"

#include <fmt/format.h>

#include <weir/abi/boot.h>

namespace weir {
namespace {

const char* image_kind_name(std::uint32_t kind) {
  if (kind == WEIR_IMAGE_HOST) return "a host program";
  if (kind == WEIR_IMAGE_HANDLER) return "a handler image";
  if (kind == WEIR_IMAGE_NIC_FIRMWARE) return "firmware for a NIC's protocol CPU";
  if (kind == WEIR_IMAGE_SEASTAR_FIRMWARE) return "SeaStar firmware";
  if (kind == WEIR_IMAGE_LIGHTWEIGHT_KERNEL) return "a kernel for a SeaStar node's host";
  if (kind == WEIR_IMAGE_PROCESS) return "a program from `weir mpicc`";
  return kind == WEIR_IMAGE_FIRMWARE ? "a kernel for the cores that run handlers" : "an image of an unknown kind";
}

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
    : ram_(make<Ram>(node.child("memory").with(memory))), clint_(make<Clint>(node.child("clint"))), devices_(node) {
  // Descriptors and boot records hold 32-bit addresses.
  if (ram_->size() > (2_GiB).count) ram_->size_param().reject("this node can address at most 2 GiB");
  for (std::uint32_t index = 0; index < count; ++index) cores_.emplace_back(node, index, kind, *ram_, *clint_);
}

const ElfImage& Processors::open_image(Environment& environment, const Value& path, std::uint32_t kind) const {
  const ElfImage& image = environment.image(path);
  weir_image_stamp stamp{};
  const std::span<const std::uint8_t> bytes =
      image.bytes_at(image.symbol("weir_image_stamp").value_or(0), sizeof stamp);
  if (bytes.empty()) {
    throw image.error(fmt::format("is not {}: it was not linked with Weir's run-time, or its symbols were stripped",
                                  image_kind_name(kind)));
  }
  std::memcpy(&stamp, bytes.data(), sizeof stamp);
  if (stamp.abi_version != WEIR_ABI_VERSION) {
    throw image.error(
        fmt::format("was built for ABI version {}, but this Weir has version {}", stamp.abi_version, WEIR_ABI_VERSION));
  }
  if (stamp.kind != kind)
    throw image.error(fmt::format("is {}, not {}", image_kind_name(stamp.kind), image_kind_name(kind)));
  for (const Core& core : cores_) image.check_runs_on(*core.cpu);
  return image;
}

}  // namespace weir
