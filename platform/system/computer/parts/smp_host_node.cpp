#include "devices/channel_adapter/host_adapter.hpp"
#include "system/computer/operating_system.hpp"
#include "system/computer/parts/cluster_node.hpp"

namespace weir {
namespace {

// Beside its bridge it has a host's channel adapter, so that programs on <weir/host.h> run here too.
class SmpHostNode final : public ClusterNode {
 public:
  SmpHostNode(const sc_module_name& name, const Config& config) : ClusterNode(name, config, Role::host) {
    adapter_->dma.socket.bind(processors().ram().add_port());
    bridge().junction().join(*adapter_, {WEIR_KIND_MESSAGE, WEIR_KIND_MESSAGE_END, WEIR_KIND_STREAM_CREDIT});
    for (Processors::Core& core : processors().cores()) {
      core.bus.map(WEIR_ADAPTER_BASE, WEIR_DEVICE_BYTES, adapter_->add_register_port());
      core.bus.map(WEIR_OS_BASE, WEIR_DEVICE_BYTES, os_.add_port());
    }
    adapter_->interrupt.connect(connect_cores());
  }

  void load(Environment& environment) override {
    ClusterNode::load(environment);
    if (!has_program()) return;
    std::vector<const Component*> cpus;
    for (const Processors::Core& core : processors().cores()) cpus.push_back(core.cpu.get());
    environment.measurement().add_host(std::move(cpus), &io_bytes_);
  }

 private:
  std::unique_ptr<HostAdapter> adapter_ = make<HostAdapter>(child("adapter"), WEIR_RAM_BASE, processors().ram().size());
  OperatingSystem os_{child("os")};
  Counter io_bytes_{*this, "io_bytes", "Data into and out of its memory",
                    [this] { return bridge().io_bytes() + adapter_->counter("io_bytes"); }};
};

const Registration<SmpHostNode> kSmpHostNode{"smp_host", "Up to 64 harts on a memory bus, with a bridge to a cluster"};

}  // namespace
}  // namespace weir
