#include "system/computer/host_node.hpp"

#include <weir/abi/boot.h>

#include "devices/channel_adapter/host_adapter.hpp"

namespace weir {
namespace {

class PlainHostNode final : public HostNode {
 public:
  PlainHostNode(const sc_module_name& name, const Config& config) : HostNode(name, config) { install(*hardware_); }

 private:
  std::unique_ptr<HostAdapter> hardware_ = make<HostAdapter>(child("adapter"), WEIR_RAM_BASE, memory_bytes());
};

const Registration<PlainHostNode> kHostNode{"host", "A computer with a channel adapter"};

}  // namespace

void HostNode::install(ChannelAdapter& adapter) {
  adapter_ = &adapter;
  adapter.dma.socket.bind(processors_.ram().add_port());
  for (Processors::Core& core : processors_.cores()) {
    core.bus.map(WEIR_ADAPTER_BASE, WEIR_DEVICE_BYTES, adapter.add_register_port());
    core.bus.map(WEIR_OS_BASE, WEIR_DEVICE_BYTES, os_.add_port());
    const auto interrupt = processors_.devices().add_core(*core.cpu, core.bus);
    if (&core == &processors_.cores().front()) adapter.interrupt.connect(interrupt);
  }
  processors_.devices().build(NodeDevices::Cores::run_programs);
}

void HostNode::introduce(Environment& environment) {
  if (program_.empty()) return;
  const std::optional<weir_image_stamp> stamp = environment.image(*program_).stamp();
  is_in_job_ = stamp && stamp->kind == WEIR_IMAGE_PROCESS;
  if (is_in_job_) job_.enlist(environment, adapter_->network().self);
}

void HostNode::load(Environment& environment) {
  if (program_.empty()) return;
  std::vector<const Component*> cpus;
  for (const Processors::Core& core : processors_.cores()) cpus.push_back(core.cpu.get());
  if (is_in_job_) {
    const auto mtu = static_cast<std::uint16_t>(adapter_->network().mtu);
    processors_.cores().front().cpu->start(job_.load(environment, {.mtu = mtu}));
  } else {
    load_program(environment);
  }
  environment.measurement().add_host(std::move(cpus), &adapter_->find_counter("io_bytes"));
}

void HostNode::load_program(Environment& environment) {
  const ElfImage& image = processors_.open_image(environment, *program_, WEIR_IMAGE_HOST);
  const std::uint32_t boot_record = boot_.load(processors_, image, adapter_->network().self);
  environment.place(*this, image);
  environment.program_started();
  for (Processors::Core& core : processors_.cores()) {
    core.services.open(environment, boot_record);
    core.cpu->start(image.entry());
  }
}

// Only the first core runs the program. In a job, it is the launcher that knows what each rank waits for.
bool HostNode::is_stuck(const Component& waiter) const {
  const Cpu& first = *processors_.cores().front().cpu;
  if (is_in_job_) return &waiter != &first;
  return &waiter == &first || (dynamic_cast<const Cpu*>(&waiter) == nullptr && !first.halted());
}

}  // namespace weir
