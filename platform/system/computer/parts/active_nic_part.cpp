#include <weir/abi/boot.h>

#include "base/rounding.hpp"
#include "devices/nic/nic_adapter.hpp"
#include "system/computer/handlers/rules_param.hpp"
#include "system/computer/parts/channel_adapter_part.hpp"
#include "system/computer/parts/handlers_part.hpp"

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
    Bus& bus = processors_.first().bus;
    bus.map(WEIR_NIC_BASE, WEIR_DEVICE_BYTES, adapter.registers.socket);
    bus.map(WEIR_NIC_SRAM_BASE, sram.size(), sram.add_port());
    adapter.wake = [cpu = &processors_.first_cpu()] { cpu->wake(); };
    processors_.add_devices();
  }

  void load(Environment& environment, const Value& path) {
    const std::uint64_t end = WEIR_RAM_BASE + round_down(processors_.ram().size(), 64);
    processors_.first_cpu().start(processors_.load_firmware(environment, path, WEIR_IMAGE_NIC_FIRMWARE, end));
  }

 private:
  Processors processors_{*this, 1, embedded_core(), kProtocolMemory};
};

// What is for a handler stays on the NIC, and the rest goes on to the host.
class ActiveNicPart final : public Part {
 public:
  explicit ActiveNicPart(Computer& computer) : computer_(computer) {
    install_adapter(computer, *adapter_, HandlerBlock::kKinds);
    if (*ports_ == 1) return;
    if (computer.parts().has("seastar")) ports_.reject("the node has a SeaStar's router already");
    computer.use_router(router_.emplace(*nic_, "central_queue"), *ports_);
    Crossbar& crossbar = router_->crossbar();
    crossbar.set_handlers(nic_->handlers.active_side());
    adapter_->has_room_beyond = [&crossbar] { return crossbar.has_room_for_more_from(Steering::kFromHost); };
    crossbar.on_any_room = [this] {
      if (nic_->handlers.active_side().rules().has_any_for_host()) adapter_->wake();
    };
  }

  bool keeps_datagrams() const override { return router_ && !rules_.empty(); }

  void attach(const Attachment& network, Fabric& fabric) override {
    nic_->handlers.active_side().set_neighbours(fabric.neighbours_of(network.self));
  }

  const Param<Bytes>* mtu() const override { return &nic_->mtu; }

  void load(Environment& environment) override {
    if (LinuxBoot* boot = computer_.loader().linux_boot())
      boot->guest().on_image = std::bind_front(&HandlerComplex::expect_image, &nic_->handlers, std::ref(environment));
    nic_->handlers.keep_room_for(*spare_images_);
    nic_->handlers.load(environment, true, adapter_->sram_bytes());
    rules_.load(nic_->handlers.active_side(), environment);
    protocol_->load(environment, *firmware_);
  }

  std::optional<bool> is_stuck(const Component& waiter) const override {
    return waiter.config().parent() == protocol_.get() ? false : nic_->is_stuck(waiter);
  }

 private:
  Computer& computer_;
  PathParam firmware_{computer_, "firmware", "weir:images/nic_firmware.elf", "What the NIC's protocol CPU boots"};
  std::unique_ptr<HandlerBlock> nic_ = make<HandlerBlock>(computer_.child("nic").with(kNicHardware), 64U);
  RulesParam rules_{*nic_};
  Param<std::uint32_t> ports_{*nic_,  "ports",
                              1,      "Links that it can have; with several, a switch inside it joins them",
                              kPaper, {{1, Router::kMostLinks}}};
  Param<std::uint32_t> spare_images_{
      *nic_,
      "spare_images",
      computer_.loader().linux_boot() != nullptr ? 4U : 0U,
      "Handler images that its host can load as it runs, each with a share of the memory; 4 under Linux",
      {},
      {{0, 32}}};
  std::optional<Router> router_;
  std::unique_ptr<NicAdapter> adapter_ =
      make<NicAdapter>(computer_.child("adapter").with(kAdapterWithFirmware), WEIR_RAM_BASE,
                       computer_.processors().ram().size(), nic_->handlers.memory(), nic_->handlers.active_side());
  std::unique_ptr<ProtocolProcessor> protocol_ =
      make<ProtocolProcessor>(nic_->child("protocol"), *adapter_, nic_->handlers.memory());
};

}  // namespace

std::unique_ptr<Part> make_active_nic(Computer& computer) {
  if (!computer.loader().runs_program() && computer.loader().linux_boot() == nullptr)
    computer.parts().reject("'active_nic' needs runs=program or runs=linux");
  return std::make_unique<ActiveNicPart>(computer);
}

}  // namespace weir
