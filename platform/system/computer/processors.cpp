#include "system/computer/processors.hpp"

#include <fmt/format.h>

#include "timing/coherence/coherent_cache.hpp"

namespace weir {
namespace {

// Descriptors and boot records hold 32-bit addresses.
constexpr Bytes kAddressable = 2_GiB;

// Of two presets, the one applied first wins.
Config with_both(const Config& config, const Presets* first, const Presets& second) {
  return (first != nullptr ? config.with(*first) : config).with(second);
}

}  // namespace

Core::Core(const Config& config, std::uint32_t index, Ram& ram, std::uint64_t ram_base, Clint& clint, bool has_services)
    : cpu(make<Cpu>(config, index)), bus(fmt::format("bus{}", index)) {
  cpu->socket.bind(bus.in);
  bus.map(ram_base, ram.size(), ram.add_port());
  bus.map(WEIR_CLINT_BASE, WEIR_CLINT_BYTES, clint.attach(*cpu));
  if (has_services)
    bus.map(WEIR_SERVICES_BASE, WEIR_DEVICE_BYTES,
            services.emplace(fmt::format("services{}", index), *cpu, ram).registers.socket);
  join_snooping_bus(*cpu, ram.timing(),
                    {nullptr, std::bind_front(&iss::MemoryUnit::give_up_lines, &cpu->hart().memory()),
                     cpu->clock().frequency(), ram_base});
}

Processors::Processors(Component& node, std::uint32_t count, const Presets& kind, const Presets& memory,
                       const Needs& needs)
    : ram_(make<Ram>(with_both(node.child("memory"), needs.memory, memory),
                     needs.has_large_memory ? 1024_GiB : kAddressable)),
      clint_(make<Clint>(node.child("clint"))),
      devices_(node, cores_) {
  if (needs.is_bare) let_memory_move();
  for (std::uint32_t index = 0; index < count; ++index) {
    cores_.emplace_back(with_both(node.child(fmt::format("cpu{}", index)), needs.core, kind), index, *ram_, ram_base(),
                        *clint_, !needs.is_bare);
  }
}

void Processors::let_memory_move() {
  constexpr std::uint64_t kPhysicalAddresses = std::uint64_t{1} << 56;
  const Param<std::uint64_t>& base = ram_base_.emplace(*ram_, "base", WEIR_RAM_BASE, "Its first address");
  if (*base % iss::kPageBytes != 0 || *base > kPhysicalAddresses - ram_->size())
    base.reject("the memory must start at a multiple of 4 KiB, and end below 2^56");
  if (*base < WEIR_CLINT_BASE + WEIR_CLINT_BYTES && *base + ram_->size() > WEIR_CLINT_BASE)
    base.reject(fmt::format("{} from there would cover the CLINT at {:#x}", Quantity<Bytes>::format({ram_->size()}),
                            WEIR_CLINT_BASE));
}

std::uint64_t Processors::load_firmware(Environment& environment, const Value& path, std::uint32_t kind,
                                        std::uint64_t record) {
  const ElfImage& image = open_image(environment, path, kind);
  image.load(*ram_, WEIR_RAM_BASE, record - WEIR_RAM_BASE);
  const Component& node = *ram_->config().parent();
  if (!first().services->is_open()) environment.place(node, image);
  first().services->open(environment, record);
  return image.entry();
}

const ElfImage& Processors::open_image(Environment& environment, const Value& path, std::uint32_t kind) const {
  const ElfImage& image = environment.image(path);
  image.check_stamp(kind);
  for (const Core& core : cores_) image.check_runs_on(*core.cpu);
  return image;
}

}  // namespace weir
