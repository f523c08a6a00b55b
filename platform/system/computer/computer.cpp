#include "system/computer/computer.hpp"

#include "net/grid_topology.hpp"

namespace weir {
namespace {

const Presets kOrdinaryMemory{};

constexpr Origin kOnChip = assumed("one cycle, as when the core is compared with its RTL");
const Presets kVexRiscvMemory{{"timing.model", "fixed", kOnChip}, {"timing.latency", "10 ns", kOnChip}};
const Presets kRocketMemory{{"timing.model", "fixed", kOnChip}, {"timing.latency", "1 ns", kOnChip}};

}  // namespace

Computer::Computer(const sc_module_name& name, const Config& config)
    : Node(name, config), processors_(*this, *cpus_, core_kind(), memory_kind(), loader_.needs()) {
  if (processors_.ram_base() != WEIR_RAM_BASE && part_list_.has_any_but("virt"))
    part_list_.reject("a part that does DMA needs the memory at its usual base");
  if (loader_.linux_boot() != nullptr) part_list_.add("virt");
  parts_ = part_list_.build(*this);
  if (loader_.runs_process() && !loader_.allows_jobs()) {
    if (!os_) map(WEIR_OS_BASE, [this](std::uint32_t) -> TargetSocket& { return os().add_port(); });
    loader_.allow_jobs(processors_, {"weir:images/adapter_kernel.elf", WEIR_IMAGE_ADAPTER_KERNEL, false});
  }
  processors_.add_devices();
  const auto soonest = std::ranges::min_element(parts_, {}, &Part::send_delay);
  if (soonest != parts_.end() && (*soonest)->send_delay() > Picos{0}) timeline().delay_cores((*soonest)->send_delay());
}

// A later part may use an earlier one.
Computer::~Computer() {
  while (!parts_.empty()) parts_.pop_back();
}

const Presets& Computer::core_kind() const {
  if (*timing_ == "none") return untimed_core();
  if (*timing_ == "embedded") return embedded_core();
  if (*timing_ == "coherent") return coherent_core();
  if (*timing_ == "cv32e40p") return cv32e40p_core();
  if (*timing_ == "rocket") return rocket_core();
  if (*timing_ == "vexriscv") return vexriscv_core();
  return *timing_ == "opteron" ? opteron_core() : host_core();
}

const Presets& Computer::memory_kind() const {
  if (*timing_ == "vexriscv") return kVexRiscvMemory;
  return *timing_ == "rocket" ? kRocketMemory : kOrdinaryMemory;
}

OperatingSystem& Computer::os() { return os_ ? *os_ : os_.emplace(child("os")); }

void Computer::map(std::uint64_t base, const std::function<TargetSocket&(std::uint32_t)>& registers) {
  for (std::uint32_t core = 0; core < *cpus_; ++core)
    processors_.cores()[core].bus.map(base, WEIR_DEVICE_BYTES, registers(core));
}

void Computer::connect(Endpoint& endpoint, std::vector<std::uint8_t> kinds) {
  std::erase_if(kinds, [this](std::uint8_t kind) { return kinds_taken_[kind]; });
  for (const std::uint8_t kind : kinds) kinds_taken_.set(kind);
  endpoints_.push_back(&endpoint);
  Endpoint& first = *endpoints_.front();
  if (&first == &endpoint) return;
  first.junction().join(endpoint.port(), kinds, &first.timeline() != &endpoint.timeline() ? &split_->link() : nullptr);
}

void Computer::split(Timeline& timeline, bool (*is_apart)(const std::string&), std::function<const Link&()> link) {
  split_ = {&timeline, is_apart, std::move(link)};
}

Timeline& Computer::timeline_of_part(const std::string& block) {
  return split_ && split_->is_apart(block) ? *split_->timeline : timeline();
}

std::uint64_t Computer::io_bytes() const {
  std::uint64_t bytes = 0;
  for (const Counter* counter : io_counters_) bytes += counter->value();
  return bytes;
}

Port& Computer::add_port(const char* name) {
  return router_ != nullptr ? router_->add_port(name) : endpoints_.front()->port();
}

const Param<Bytes>* Computer::mtu() const {
  const auto part = std::ranges::find_if(parts_, &Part::mtu);
  return part != parts_.end() ? (*part)->mtu() : nullptr;
}

Volume* Computer::volume() {
  const auto part = std::ranges::find_if(parts_, &Part::volume);
  return part != parts_.end() ? (*part)->volume() : nullptr;
}

void Computer::attach(const Attachment& network, Fabric& fabric) {
  id_ = network.self;
  if (router_ != nullptr) router_->attach(network, fabric, &endpoints_.front()->port());
  for (Endpoint* endpoint : endpoints_) endpoint->attach(network);
  for (const auto& part : parts_) part->attach(network, fabric);

  JobSoftware::Network& job = loader_.job_network();
  if (kinds_taken_[WEIR_KIND_MESSAGE]) job.mtu = network.mtu;
  const Routes::Shape& shape = fabric.routes().shape();
  const auto* mesh = shape.contains(id_) ? dynamic_cast<const GridTopology*>(shape.topology()) : nullptr;
  for (std::size_t index = 0; mesh != nullptr && index < job.extent.size(); ++index) {
    job.extent[index] = mesh->grid().dimensions[index].size;
    job.wraps |= mesh->grid().dimensions[index].is_ring() ? 1U << index : 0;
  }
}

void Computer::load(Environment& environment) {
  if (loader_.load(environment, processors_, id_)) measure_as_host(environment);
  for (const auto& part : parts_) part->load(environment);
}

void Computer::measure_as_host(Environment& environment) const {
  std::vector<const Component*> cpus;
  for (const Core& core : processors_.cores()) cpus.push_back(core.cpu.get());
  environment.measurement().add_host(std::move(cpus), io_bytes_);
}

bool Computer::is_stuck(const Component& waiter) const {
  for (const auto& part : parts_) {
    if (const std::optional<bool> verdict = part->is_stuck(waiter)) return *verdict;
  }
  return loader_.is_stuck(processors_, waiter);
}

void Computer::describe_waits(std::vector<Finding>& findings) const {
  for (const auto& part : parts_) part->describe_waits(findings);
  if (LinuxBoot* boot = loader_.linux_boot()) boot->guest().describe_waits(findings);
}

}  // namespace weir
