#include <weir/abi/boot.h>

#include "devices/nic/nic_adapter.hpp"
#include "system/computer/handlers/handler_complex.hpp"
#include "system/computer/host_node.hpp"
#include "system/computer/mtu_param.hpp"

namespace weir {
namespace {

// What is not listed is as on a switch.
const Presets kNicHardware{
    {"cpus", "4", kPaper},
    {"cpu.clock", "200 MHz", kPaper},
    {"cpu.icache.size", "8 KiB", kPaper},
    {"cpu.dcache.size", "8 KiB", kPaper},
    {"memory.size", "4 MiB", kPaper},
    {"memory.timing.model", "sram", kPaper},
    {"memory.timing.clock", "200 MHz", assumed("that of the cores")},
    {"memory.timing.stages", "3", kPaper},
    {"memory.timing.latency", "0 ns", kPaper},
    {"memory.timing.width", "8 B", assumed("as on a Myrinet card")},
    {"memory.timing.banks", "1", assumed("as on a Myrinet card")},
    {"buffers", "64", assumed("SRAM is plentiful")},
    {"atb.entries", "32", assumed("enough for a team of eight")},
    {"protocol.cpu.clock", "200 MHz", kPaper},
    {"protocol.cpu.icache.size", "8 KiB", kPaper},
    {"protocol.cpu.dcache.size", "8 KiB", kPaper},
};

const Presets kAdapterWithFirmware{
    {"message_time", "2 us", measured("with the firmware's time, the 6.8 us of InfiniBand in 2003")}};

const Presets kProtocolMemory{
    {"size", "2 MiB", assumed("its own, which keeps the firmware from the other cores")},
    {"timing.model", "sram", assumed("like the NIC's")},
    {"timing.clock", "200 MHz", assumed("like the NIC's")},
    {"timing.stages", "3", assumed("like the NIC's")},
    {"timing.latency", "0 ns", assumed("like the NIC's")},
};

// The protocol CPU. Its bus alone has the adapter's registers.
class ProtocolProcessor final : public Device {
 public:
  ProtocolProcessor(const sc_module_name& name, const Config& config, NicAdapter& adapter, Ram& sram)
      : Device(name, config) {
    Processors::Core& core = processors_.cores().front();
    core.bus.map(WEIR_NIC_BASE, WEIR_DEVICE_BYTES, adapter.registers.socket);
    core.bus.map(WEIR_NIC_SRAM_BASE, sram.size(), sram.add_port());
    adapter.wake = [cpu = core.cpu.get()] { cpu->wake(); };
    processors_.devices().add_core(*core.cpu, core.bus);
    processors_.devices().build(NodeDevices::Cores::run_programs);
  }

  void load(Environment& environment, const Value& path) {
    const ElfImage& firmware = processors_.open_image(environment, path, WEIR_IMAGE_NIC_FIRMWARE);
    firmware.load(processors_.ram(), WEIR_RAM_BASE, processors_.ram().size());
    environment.place(*this, firmware);
    Processors::Core& core = processors_.cores().front();
    core.services.open(environment, (WEIR_RAM_BASE + processors_.ram().size()) & ~std::uint64_t{63});
    core.cpu->start(firmware.entry());
  }

 private:
  Processors processors_{*this, 1, embedded_core(), kProtocolMemory};
};

class NicCores final : public Device {
 public:
  using Device::Device;

  MtuParam mtu{*this};
  HandlerComplex handlers{*this, "kernel", WEIR_NIC_MAX_CPUS};
};

// Host and NIC are one node. What is for a handler stays on the NIC, and the rest goes on to the host.
class NicHostNode final : public HostNode {
 public:
  NicHostNode(const sc_module_name& name, const Config& config) : HostNode(name, config) { install(*hardware_); }

  const Param<Bytes>* mtu() const override { return &nic_->mtu; }

  void load(Environment& environment) override {
    HostNode::load(environment);
    nic_->handlers.load(environment, true, hardware_->sram_bytes());
    protocol_->load(environment, *firmware_);
  }

  bool is_stuck(const Component& waiter) const override {
    const Component* owner = waiter.config().parent();
    if (owner == protocol_.get()) return false;
    return owner == nic_.get() ? !nic_->handlers.is_idle_cpu(waiter) : HostNode::is_stuck(waiter);
  }

 private:
  PathParam firmware_{*this, "firmware", "weir:images/nic_firmware.elf", "What the NIC's protocol CPU boots"};
  std::unique_ptr<NicCores> nic_ = make<NicCores>(child("nic").with(kNicHardware));
  std::unique_ptr<NicAdapter> hardware_ =
      make<NicAdapter>(child("adapter").with(kAdapterWithFirmware), WEIR_RAM_BASE, memory_bytes(),
                       nic_->handlers.memory(), nic_->handlers.active_side());
  std::unique_ptr<ProtocolProcessor> protocol_ =
      make<ProtocolProcessor>(nic_->child("protocol"), *hardware_, nic_->handlers.memory());
};

const Registration<NicHostNode> kNicHostNode{"nic_host", "A computer with a multi-core NIC that runs handlers"};

}  // namespace
}  // namespace weir
