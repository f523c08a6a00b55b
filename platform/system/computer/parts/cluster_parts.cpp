// A bridge to an I/O fabric, and the devices that take its commands.
#include "devices/bridge/disk_engine.hpp"
#include "devices/ethernet/frame_engine.hpp"
#include "storage/target_adapter.hpp"
#include "system/computer/computer.hpp"

namespace weir {
namespace {

Bridge* bridge_of(const Computer& computer) {
  for (Component* block : computer.children()) {
    if (auto* bridge = dynamic_cast<Bridge*>(block)) return bridge;
  }
  return nullptr;
}

class BridgePart final : public Part {
 public:
  explicit BridgePart(Computer& computer) {
    std::deque<Core>& cores = computer.processors().cores();
    bridge_ = make<Bridge>(computer.child("bridge"), computer.processors().ram(), cores.size());
    computer.map(WEIR_CLUSTER_BASE, [this](std::uint32_t hart) -> TargetSocket& { return bridge_->registers(hart); });
    for (std::uint32_t hart = 0; Core & core : cores) bridge_->interrupt(hart++).connect(core.add_interrupt_input());
    for (const char* name : {"read_bytes", "written_bytes"}) computer.count_as_io(bridge_->find_counter(name));
    computer.connect(*bridge_, {WEIR_KIND_REMOTE_COMMAND, WEIR_KIND_REMOTE_WRITE, WEIR_KIND_REMOTE_READ,
                                WEIR_KIND_REMOTE_REPLY, WEIR_KIND_REMOTE_END, WEIR_KIND_REMOTE_EVENT});
  }

 private:
  std::unique_ptr<Bridge> bridge_;
};

class EthernetPart final : public Part {
 public:
  explicit EthernetPart(Computer& computer)
      : engine_(make<FrameEngine>(computer.child("ethernet"), *bridge_of(computer))) {}

 private:
  std::unique_ptr<FrameEngine> engine_;
};

// They serve the requests of <weir/host.h> through a target adapter, and the commands of a bridge if there is one.
class DisksPart final : public Part {
 public:
  explicit DisksPart(Computer& computer) : disks_(computer, bridge_of(computer) != nullptr ? 1 : 2) {
    if (Bridge* bridge = bridge_of(computer))
      engine_ = make<DiskEngine>(computer.child("engine"), *bridge, disks_.only_disk(), volume_);
    const bool is_name_taken = computer.parts().has("channel_adapter") || computer.parts().has("active_nic");
    adapter_ = make<TargetAdapter>(computer.child(is_name_taken ? "target_adapter" : "adapter"), disks_, volume_);
    computer.connect(*adapter_, {WEIR_KIND_DISK_REQUEST, WEIR_KIND_DISK_WRITE, WEIR_KIND_STREAM_CREDIT});
  }

  Volume* volume() override { return &volume_; }

 private:
  Volume volume_;
  DiskArray disks_;
  std::unique_ptr<DiskEngine> engine_;
  std::unique_ptr<TargetAdapter> adapter_;
};

}  // namespace

std::unique_ptr<Part> make_bridge(Computer& computer) { return std::make_unique<BridgePart>(computer); }
std::unique_ptr<Part> make_ethernet(Computer& computer) { return std::make_unique<EthernetPart>(computer); }
std::unique_ptr<Part> make_disks(Computer& computer) { return std::make_unique<DisksPart>(computer); }

}  // namespace weir
