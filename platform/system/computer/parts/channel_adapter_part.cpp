#include "system/computer/parts/channel_adapter_part.hpp"

#include <weir/abi/boot.h>

#include "devices/channel_adapter/host_adapter.hpp"

namespace weir {
namespace {

class ChannelAdapterPart final : public Part {
 public:
  explicit ChannelAdapterPart(Computer& computer)
      : adapter_(make<HostAdapter>(computer.child("adapter"), WEIR_RAM_BASE, computer.processors().ram().size())) {
    install_adapter(computer, *adapter_);
  }

  // A doorbell must cross the bus.
  Picos send_delay() const override {
    for (const Component* block : adapter_->children()) {
      if (const auto* bus = dynamic_cast<const HostBus*>(block)) return bus->latency();
    }
    return Picos{0};
  }

 private:
  std::unique_ptr<HostAdapter> adapter_;
};

}  // namespace

void install_adapter(Computer& computer, ChannelAdapter& adapter, std::vector<std::uint8_t> more_kinds) {
  Processors& processors = computer.processors();
  adapter.dma.socket.bind(processors.ram().add_port());
  computer.map(WEIR_ADAPTER_BASE, [&](std::uint32_t) -> TargetSocket& { return adapter.add_register_port(); });
  computer.map(WEIR_OS_BASE, [&](std::uint32_t) -> TargetSocket& { return computer.os().add_port(); });
  computer.count_as_io(adapter.find_counter("io_bytes"));
  more_kinds.insert(more_kinds.end(), {WEIR_KIND_MESSAGE, WEIR_KIND_MESSAGE_END, WEIR_KIND_STREAM_CREDIT});
  computer.connect(adapter, std::move(more_kinds));
  // A SeaStar's kernel takes only that chip's interrupts, and its ranks poll the adapter.
  if (computer.parts().has("seastar")) return;
  adapter.interrupt.connect(computer.loader().interrupt_input(processors));
  if (LinuxBoot* boot = computer.loader().linux_boot()) {
    std::vector<std::string> compatible{"weir,channel-adapter"};
    if (computer.parts().has("active_nic")) compatible.insert(compatible.begin(), "weir,active-nic");
    boot->set_adapter(std::move(compatible));
    boot->guest().on_power_off = [&adapter] { adapter.take_frames(false); };
    adapter.take_frames(false);
  }
  if (computer.loader().runs_program())
    computer.loader().allow_jobs(processors, {"weir:images/adapter_kernel.elf", WEIR_IMAGE_ADAPTER_KERNEL});
}

std::unique_ptr<Part> make_channel_adapter(Computer& computer) {
  return std::make_unique<ChannelAdapterPart>(computer);
}

}  // namespace weir
