#include <fmt/format.h>

#include <weir/abi/boot.h>

#include "nic/host_adapter.hpp"
#include "nodes/processors.hpp"
#include "system/node.hpp"

namespace weir {
namespace {

// The host runs no operating system. Its share of a disk request is charged as a constant, as in the paper.
class OperatingSystem final : public Component {
 public:
  using Component::Component;

  TargetSocket& add_port() {
    Registers& page = *pages_.emplace_back(std::make_unique<Registers>(sc_core::sc_gen_unique_name("os")));
    page.on_write(WEIR_OS_DISK_REQUEST, [this](std::uint32_t bytes, Access& access) {
      const Picos cost = *request_time_ + *time_per_kib_ * bytes / 1024;
      access.take(cost);
      charged_ += cost.count();
      ++requests_;
    });
    return page.socket;
  }

 private:
  Param<Picos> request_time_{*this, "request_time", 30us, "Fixed cost of a disk request", kPaper, {{0ns, 1s}}};
  Param<Picos> time_per_kib_{*this, "time_per_kib", 270ns, "Cost of each KiB of it", kPaper, {{0ns, 1ms}}};
  Counter requests_{*this, "requests", "Disk requests whose data is in host memory"};
  Counter charged_{*this, "charged_ps", "Time charged for them"};
  std::vector<std::unique_ptr<Registers>> pages_;
};

class HostNode final : public Node {
 public:
  HostNode(const sc_module_name& name, const Config& config) : Node(name, config) {
    adapter_->dma.socket.bind(processors_.ram().add_port());
    for (Processors::Core& core : processors_.cores()) {
      core.bus.map(WEIR_ADAPTER_BASE, WEIR_DEVICE_BYTES, adapter_->add_register_port());
      core.bus.map(WEIR_OS_BASE, WEIR_DEVICE_BYTES, os_.add_port());
      const auto interrupt = processors_.devices().add_core(*core.cpu, core.bus);
      if (&core == &processors_.cores().front()) adapter_->interrupt.connect(interrupt);
    }
    processors_.devices().build(NodeDevices::Cores::run_programs);
  }

  std::size_t port_limit() const override { return 1; }
  Port& add_port() override { return adapter_->port(); }
  void attach(const Attachment& network, const RoutingTable& /*routes*/) override { adapter_->attach(network); }

  void load(Environment& environment) override {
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
  bool is_stuck(const Component& waiter) const override {
    const Cpu& first = *processors_.cores().front().cpu;
    return &waiter == &first || (dynamic_cast<const Cpu*>(&waiter) == nullptr && !first.halted());
  }

 private:
  // From the top of memory down: the arguments' text, their pointers, the record, and the stack. Loads the image too.
  std::uint32_t write_boot_record(const ElfImage& image) {
    std::string text = image.path().filename().string() + '\0';
    std::vector<std::uint64_t> argv{0};
    for (const Value& arg : *args_) {
      argv.push_back(text.size());
      text += arg.text + '\0';
    }
    const std::uint64_t size = processors_.ram().size() & ~std::uint64_t{63};
    const std::uint64_t pointer_bytes = (argv.size() + 1) * sizeof argv[0];
    const std::uint64_t record_bytes = (sizeof(weir_host_boot) + pointer_bytes + text.size() + 63) & ~std::uint64_t{63};
    const std::uint64_t usable =
        (size - std::min(size, record_bytes + stack_->count + kGuardBytes)) & ~std::uint64_t{63};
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

  static constexpr std::uint64_t kGuardBytes = 256 << 10;  // wide, so that a large frame cannot step over it
  static inline const Presets kMemory{{"size", "1 GiB", assumed("enough for the paper's largest table")}};

  PathParam program_{*this, "program", "", "The ELF file to run; without one, the host stays off"};
  ListParam args_{*this, "args", ListParam::Of::texts, "The program's arguments"};
  Param<std::uint32_t> cpus_{*this, "cpus", 1, "Cores; the first runs the program", kPaper, {{1, 64}}};
  Param<Bytes> stack_{*this, "stack", 1_MiB, "Room that the heap leaves for the stack", {}, {{4_KiB, 1_GiB}}};
  Processors processors_{*this, *cpus_, host_core(), kMemory};
  std::unique_ptr<HostAdapter> adapter_ = make<HostAdapter>(child("adapter"), WEIR_RAM_BASE, processors_.ram().size());
  OperatingSystem os_{child("os")};
};

const Registration<HostNode> kHostNode{"host", "A computer with a channel adapter"};

}  // namespace
}  // namespace weir
