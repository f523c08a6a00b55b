#include "devices/bridge/disk_engine.hpp"
#include "devices/ethernet/frame_engine.hpp"
#include "storage/target_adapter.hpp"
#include "system/computer/handlers/handler_complex.hpp"
#include "system/computer/mtu_param.hpp"
#include "system/computer/parts/cluster_node.hpp"

namespace weir {
namespace {

class InterfaceNode final : public ClusterNode, public EthernetJack {
 public:
  InterfaceNode(const sc_module_name& name, const Config& config) : ClusterNode(name, config, Role::device) {
    connect_cores();
  }

  void plug(EthernetPort& far_end) override { ethernet_->plug(far_end); }

 private:
  std::unique_ptr<FrameEngine> ethernet_ = make<FrameEngine>(child("ethernet"), bridge());
};

constexpr Origin kOnTheDisk = assumed("the controller is on the disk");
const Presets kOneDisk{{"disks", "1", kPaper},
                       {"disk.model", "tracked", kPaper},
                       {"bus.bandwidth", "2 GB/s", kOnTheDisk},
                       {"bus.arbitration", "0 ns", kOnTheDisk},
                       {"bus.selection", "0 ns", kOnTheDisk},
                       {"bus.reselection", "0 ns", kOnTheDisk}};

// Its disk serves the bridge's commands, and through a target adapter the requests of <weir/host.h>.
class ControllerNode : public ClusterNode {
 public:
  ControllerNode(const sc_module_name& name, const Config& config)
      : ClusterNode(name, config.with(kOneDisk), Role::device) {
    bridge().junction().join(*adapter_, {WEIR_KIND_DISK_REQUEST, WEIR_KIND_DISK_WRITE, WEIR_KIND_STREAM_CREDIT});
    connect_cores();
  }

  Volume* volume() override { return &volume_; }

 private:
  Volume volume_;
  DiskArray disks_{*this};
  std::unique_ptr<DiskEngine> engine_ = make<DiskEngine>(child("engine"), bridge(), disks_.only_disk(), volume_);
  std::unique_ptr<TargetAdapter> adapter_ = make<TargetAdapter>(child("adapter"), disks_, volume_);
};

// What is not listed is as on a switch.
const Presets kControllerHandlers{{"cpu.clock", "300 MHz", kPaper},
                                  {"memory.size", "32 MiB", assumed("as much as the controller's own")}};

class ControllerCores final : public Device {
 public:
  using Device::Device;

  MtuParam mtu{*this};
  HandlerComplex handlers{*this, "kernel", 64};
};

class ActiveControllerNode final : public ControllerNode {
 public:
  ActiveControllerNode(const sc_module_name& name, const Config& config) : ControllerNode(name, config) {
    bridge().junction().join(active_->handlers.active_side(),
                             {WEIR_KIND_INVOKE, WEIR_KIND_PACKET, WEIR_KIND_STREAM, WEIR_KIND_STREAM_ASK});
  }

  const Param<Bytes>* mtu() const override { return &active_->mtu; }

  void load(Environment& environment) override {
    ControllerNode::load(environment);
    active_->handlers.load(environment, true);
  }

  bool is_stuck(const Component& waiter) const override { return !active_->handlers.is_idle_cpu(waiter); }

 private:
  std::unique_ptr<ControllerCores> active_ = make<ControllerCores>(child("active").with(kControllerHandlers));
};

const Registration<InterfaceNode> kInterfaceNode{"network_interface", "A cluster's Ethernet interface, with a core"};
const Registration<ControllerNode> kControllerNode{"disk_controller", "A cluster's disk, with a cache and a core"};
const Registration<ActiveControllerNode> kActiveControllerNode{"active_disk_controller",
                                                               "A disk controller with CPUs that run handlers"};

}  // namespace
}  // namespace weir
