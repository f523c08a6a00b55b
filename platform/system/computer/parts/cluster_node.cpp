#include "system/computer/parts/cluster_node.hpp"

#include <weir/abi/boot.h>

#include "timing/coherence/coherent_cache.hpp"

namespace weir {
namespace {

// The study gives a device the architecture of a host, so the two differ only in clock and memory size.
Presets cluster_core(const char* clock) {
  return {{"clock", clock, kPaper},
          {"isa", "rv64gc_zawrs", assumed("RISC-V in place of the paper's MIPS")},
          {"pipeline.model", "in_order", assumed("the paper's front end runs one instruction at a time")},
          {"icache.model", "set_associative", assumed("like the data cache")},
          {"dcache.model", "write_buffered", kPaper},
          {"l2.model", "coherent", kPaper}};
}

const Presets kSmpCore = cluster_core("1.5 GHz");
const Presets kDeviceCore = cluster_core("300 MHz");
const Presets kSmpMemory{{"size", "128 MiB", kPaper}, {"timing.model", "snooping_bus", kPaper}};
const Presets kDeviceMemory{{"size", "32 MiB", assumed("buffers for some hundred connections")},
                            {"timing.model", "snooping_bus", kPaper}};

}  // namespace

ClusterNode::ClusterNode(const sc_module_name& name, const Config& config, Role role)
    : Node(name, config),
      role_(role),
      image_(*this, role == Role::host ? "program" : "firmware", "",
             "The ELF file to run; without one, the cores stay off"),
      cpus_(*this, "cpus", role == Role::host ? 16 : 1, "Harts, which all run it", kPaper,
            {{1, WEIR_CLUSTER_MAX_HARTS}}),
      processors_(*this, *cpus_, role == Role::host ? kSmpCore : kDeviceCore,
                  role == Role::host ? kSmpMemory : kDeviceMemory) {}

std::function<void(bool)> ClusterNode::connect_cores() {
  std::function<void(bool)> first;
  for (std::uint32_t hart = 0; hart < *cpus_; ++hart) {
    Processors::Core& core = processors_.cores()[hart];
    Cpu& cpu = *core.cpu;
    join_snooping_bus(cpu, processors_.ram().timing(),
                      {nullptr, std::bind_front(&iss::MemoryUnit::give_up_lines, &cpu.hart().memory()),
                       cpu.clock().frequency(), WEIR_RAM_BASE});
    core.bus.map(WEIR_CLUSTER_BASE, WEIR_DEVICE_BYTES, bridge_->registers(hart));
    const auto interrupt = processors_.devices().add_core(cpu, core.bus);
    bridge_->interrupt(hart).connect(interrupt);
    if (hart == 0) first = interrupt;
  }
  processors_.devices().build(NodeDevices::Cores::run_programs);
  bridge_->interrupt(0).connect([this, first](bool level) { first(level || other_interrupt_); });
  return [this, first](bool level) {
    other_interrupt_ = level;
    first(level || bridge_->interrupt(0).level());
  };
}

void ClusterNode::load(Environment& environment) {
  if (image_.empty()) return;
  const ElfImage& image = processors_.open_image(environment, *image_, WEIR_IMAGE_HOST);
  const std::uint32_t boot_record = boot_.load(processors_, image, bridge_->network().self);
  environment.place(*this, image);
  if (role_ == Role::host) environment.program_started();
  const std::uint64_t others_start = image.symbol("weir_hart_start").value_or(image.entry());
  constexpr unsigned kA0 = 10;
  for (std::uint32_t hart = 0; hart < *cpus_; ++hart) {
    Processors::Core& core = processors_.cores()[hart];
    core.services.open(environment, boot_record);
    core.cpu->set_reg(kA0, hart);
    core.cpu->start(hart == 0 ? image.entry() : others_start);
  }
}

// A host's program ends with the first hart that exits. The run does not wait for firmware.
bool ClusterNode::exit_ends_program() const {
  const auto has_exited = [](const Processors::Core& core) { return core.cpu->halted(); };
  return role_ == Role::host && std::ranges::count_if(processors_.cores(), has_exited) == 1;
}

}  // namespace weir
