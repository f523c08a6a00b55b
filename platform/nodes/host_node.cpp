#include "nodes/host_node.hpp"

#include <fmt/format.h>

#include <weir/abi/boot.h>

#include "nic/host_adapter.hpp"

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

void HostNode::load(Environment& environment) {
  if (program_.empty()) return;
  const ElfImage& image = processors_.open_image(environment, *program_, WEIR_IMAGE_HOST);
  const std::uint32_t boot_record = write_boot_record(image);
  environment.place(*this, image);
  environment.program_started();
  std::vector<const Component*> cpus;
  for (Processors::Core& core : processors_.cores()) {
    core.services.open(environment, boot_record);
    core.cpu->start(image.entry());
    cpus.push_back(core.cpu.get());
  }
  environment.measurement().add_host(std::move(cpus), &adapter_->find_counter("io_bytes"));
}

// Only the first core runs the program.
bool HostNode::is_stuck(const Component& waiter) const {
  const Cpu& first = *processors_.cores().front().cpu;
  return &waiter == &first || (dynamic_cast<const Cpu*>(&waiter) == nullptr && !first.halted());
}

// From the top of memory down: the arguments' text, their pointers, the record, and the stack. Loads the image too.
std::uint32_t HostNode::write_boot_record(const ElfImage& image) {
  std::string text = image.path().filename().string() + '\0';
  std::vector<std::uint64_t> argv{0};
  for (const Value& arg : *args_) {
    argv.push_back(text.size());
    text += arg.text + '\0';
  }
  const std::uint64_t size = processors_.ram().size() & ~std::uint64_t{63};
  const std::uint64_t pointer_bytes = (argv.size() + 1) * sizeof argv[0];
  const std::uint64_t record_bytes = (sizeof(weir_host_boot) + pointer_bytes + text.size() + 63) & ~std::uint64_t{63};
  const std::uint64_t usable = (size - std::min(size, record_bytes + stack_->count + kGuardBytes)) & ~std::uint64_t{63};
  if (usable == 0) {
    processors_.ram().size_param().reject(
        fmt::format("does not fit a stack of {}; see {}.stack", Quantity<Bytes>::format(*stack_), path()));
  }
  image.load(processors_.ram(), WEIR_RAM_BASE, usable);

  const auto record = static_cast<std::uint32_t>(WEIR_RAM_BASE + size - record_bytes);
  const weir_host_boot boot{processors_.cores().front().cpu->clock().frequency().hertz,
                            static_cast<std::uint32_t>(argv.size()),
                            static_cast<std::uint32_t>(record + sizeof boot),
                            adapter_->network().self,
                            static_cast<std::uint32_t>(WEIR_RAM_BASE + usable),
                            static_cast<std::uint32_t>(WEIR_RAM_BASE + usable + kGuardBytes),
                            0};
  for (std::uint64_t& pointer : argv) pointer += boot.argv + pointer_bytes;
  processors_.store<weir_host_boot>(record, {&boot, 1});
  processors_.store<std::uint64_t>(boot.argv, argv);
  processors_.store<char>(boot.argv + pointer_bytes, text);
  return record;
}

}  // namespace weir
