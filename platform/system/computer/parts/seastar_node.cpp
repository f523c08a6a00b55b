#include "system/computer/parts/seastar_node.hpp"

#include <fmt/format.h>

namespace weir {
namespace {

// The data of so many stays in the simulating machine's cache.
constexpr std::uint32_t kMostCachedNodes = 256;
constexpr Origin kOpteron = assumed("as on an Opteron of 2005");

const Registration<SeaStarNode> kSeaStarNode{"seastar", "A host with a SeaStar: a NIC with a core, and a 3D router"};

}  // namespace

const Presets SeaStarNode::kHostCore{
    {"clock", "2 GHz", kPaper},
    {"isa", "rv64gc_zawrs", assumed("RISC-V in place of the paper's Opteron")},
    {"pipeline.model", "dual_issue", assumed("the nearest to an Opteron, which issues three out of order")},
    {"icache.model", "set_associative", kOpteron},
    {"icache.size", "64 KiB", kOpteron},
    {"dcache.model", "set_associative", kOpteron},
    {"dcache.size", "64 KiB", kOpteron},
    {"l2.model", "set_associative", kOpteron},
    {"l2.size", "1 MiB", kOpteron},
    {"l2.line", "128 B", assumed("two of an Opteron's lines, in place of its prefetcher")},
    {"l2.hit_cycles", "10", kOpteron},
    {"l2.outstanding", "8", kOpteron},
    {"tlb.model", "none", assumed("the lightweight kernel maps a process with a few large pages")},
};

const Presets SeaStarNode::kHostMemory{
    {"size", "1 GiB", assumed("half of the paper's; it costs only what is touched")},
    {"timing.bandwidth", "6.4 GB/s", kOpteron},
    {"timing.hit_latency", "55 ns", kOpteron},
    {"timing.miss_latency", "75 ns", kOpteron},
};

SeaStarNode::Power::Power(const Config& config) : Component(config) {
  if (*down_for != 0ns && *down_at == 0ns) down_for.reject("it needs a time in down_at");
  if (*off && *down_at != 0ns) down_at.reject("the node is off from the start");
}

SeaStarNode::SeaStarNode(const sc_module_name& name, const Config& config) : Node(name, config) {
  config.find("coupling");  // Stored files may set it, though it no longer has any effect.
  chip_.wake = [cpu = &nic_->cpu()] { cpu->wake(); };
  chip_.wake_host = [cpu = &host_cpu()] { cpu->wake(); };

  Processors::Core& core = host_.cores().front();
  map_host_registers();
  core.bus.map(WEIR_SEASTAR_SCRATCH_BASE, nic_->scratch().size(), chip_.hypertransport().scratch_window);
  if (is_linked() || *has_handlers_) {
    if (*power_.down_at != 0ns) power_.down_at.reject("only a SeaStar with no link and no handlers can go down");
    extras_ = std::make_unique<SeaStarExtras>(*this, host_, is_linked(), *has_handlers_);
    core.bus.map(WEIR_OS_BASE, WEIR_DEVICE_BYTES, os_.add_port());
  }
  chip_.hypertransport().interrupt.connect(host_.devices().add_core(*core.cpu, core.bus));
  host_.devices().build(NodeDevices::Cores::run_programs);

  firmware_.fill(record_);
  record_.clock_hertz = nic_->cpu().clock().frequency().hertz;
  record_.streams = chip_.streams();
  record_.scratch_bytes = nic_->scratch().size();
  record_.host_memory_bytes = host_.ram().size();
}

Timeline& SeaStarNode::timeline_of_part(const std::string& part) {
  const bool is_on_nic = part == "nic" || std::ranges::count(seastar::Chip::kParts, part) != 0 ||
                         std::ranges::count(SeaStarExtras::kParts, part) != 0;
  return is_on_nic ? nic_timeline_ : timeline();
}

void SeaStarNode::map_host_registers() {
  host_registers_.on_read(WEIR_SEASTAR_HOST_CLAIM, [this](Access& access) {
    const std::uint32_t causes = chip_.hypertransport().claim();
    if (causes != 0) os_.take_interrupt(access);
    return causes;
  });
  host_registers_.on_write(WEIR_SEASTAR_HOST_SYSTEM_CALL,
                           [this](std::uint32_t, Access& access) { os_.take_system_call(access); });
  host_registers_.on_read(WEIR_SEASTAR_HOST_NODE, [this](Access&) { return record_.node; });
  host_registers_.on_read(WEIR_SEASTAR_HOST_NODES, [this](Access&) { return record_.nodes; });
  host_registers_.on_read(WEIR_SEASTAR_HOST_OPTIONS, [this](Access&) { return record_.options; });
  host_registers_.on_read(WEIR_SEASTAR_HOST_BOOTS, [this](Access&) { return record_.boots; });
  host_.cores().front().bus.map(WEIR_SEASTAR_HOST_BASE, WEIR_DEVICE_BYTES, host_registers_.socket);
}

void SeaStarNode::attach(const Attachment& network, Fabric& /*fabric*/) {
  id_ = network.self;
  if (extras_) extras_->attach(network);
}

void SeaStarNode::join_network() {
  if (router().grid() == nullptr) {
    if (!is_linked())
      throw InputError(fmt::format("{} is not connected: add 'topology: {{model: mesh}}', or a link", path()));
    extras_->uplink().join(software_.nodes());
    chip_.go_by(extras_->uplink());
  }
  const std::uint32_t number = software_.number();
  const auto nodes = static_cast<std::uint32_t>(software_.nodes().size());
  record_.node = number;
  record_.nodes = nodes;
  record_.table_nodes = std::max(record_.table_nodes, nodes);
  chip_.set_identity(number, nodes);
  if (nodes > kMostCachedNodes) prefetch_turns();
}

void SeaStarNode::prefetch_turns() {
  timeline().hot_lines().list_with([this](HotLines& lines) {
    lines.add_block(host_cpu());
    lines.add_block(host_.ram());
    lines.add_block(chip_.hypertransport());
    host_.cores().front().bus.list_hot_lines(lines, WEIR_SEASTAR_SCRATCH_BASE);
  });
  nic_->timeline().hot_lines().list_with([this](HotLines& lines) {
    lines.add_block(*nic_);
    chip_.list_hot_lines(lines);
  });
}

void SeaStarNode::load(Environment& environment) {
  join_network();
  if (extras_) extras_->load(environment);
  environment_ = &environment;
  if (program_.empty() || *power_.off) return;
  environment.measurement().add_host({&host_cpu()}, &chip_.hypertransport().find_counter("io_bytes"));
  boot();
  if (*power_.down_at != 0ns) simulation().outside().at(*power_.down_at, [this] { go_down(); });
}

void SeaStarNode::boot() {
  const bool is_first = record_.boots == 0;
  if (!is_first) {
    host_.ram().clear();
    nic_->scratch().clear();
  }
  is_up_ = true;
  chip_.set_power(true);
  const std::uint64_t entry = nic_->load(*environment_, firmware_.image(), record_);
  is_first ? nic_->cpu().start(entry) : nic_->cpu().restart(entry);

  JobSoftware::Network network{.options = record_.options, .boots = record_.boots};
  if (extras_) network.mtu = extras_->mtu();
  if (const seastar::Grid* grid = router().grid()) {
    network.extent = grid->size;
    for (unsigned dimension = 0; dimension < grid->size.size(); ++dimension)
      network.wraps |= grid->is_ring(dimension) ? 1U << dimension : 0;
  }
  host_entry_ = software_.load(*environment_, network);
  is_first && *power_.boot_delay == 0ns ? host_cpu().start(host_entry_) : host_timer_.after(*power_.boot_delay);
}

void SeaStarNode::go_down() {
  is_up_ = false;
  host_timer_.cancel();
  host_cpu().halt();
  nic_->cpu().halt();
  chip_.set_power(false);
  const bool for_good = *power_.down_for == 0ns;
  software_.stop(for_good);
  if (for_good) return;
  ++record_.boots;
  simulation().outside().at(now() + *power_.down_for, [this] { boot(); });
}

// Others may wait for this node in vain, so a report names it. That alone must not make a run stuck.
void SeaStarNode::describe_waits(std::vector<Finding>& findings) const {
  if (environment_ == nullptr || !environment_->programs_running()) return;
  if (*power_.off) {
    findings.push_back({this, "is off"});
  } else if (record_.boots != 0 || (!is_up_ && !program_.empty())) {
    findings.push_back(
        {this, fmt::format("went down at {}{}", rounded(*power_.down_at), is_up_ ? ", and has booted again" : "")});
  }
}

// Both cores wait whenever they have no work. It is the software that knows what a process waits for.
bool SeaStarNode::is_stuck(const Component& waiter) const {
  return &waiter != &host_cpu() && &waiter != &nic_->cpu() && !(extras_ && extras_->is_idle_cpu(waiter));
}

}  // namespace weir
