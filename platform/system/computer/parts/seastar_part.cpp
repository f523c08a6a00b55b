#include <fmt/format.h>

#include <weir/abi/boot.h>

#include "devices/seastar/chip.hpp"
#include "system/computer/computer.hpp"
#include "system/computer/parts/seastar_nic.hpp"

namespace weir {
namespace {

const Presets kHyperTransport{{"latency", "450 ns", assumed("as hypertransport.latency")},
                              {"bandwidth", "2.4 GB/s", assumed("as hypertransport.bandwidth")}};

struct Power : Component {
  explicit Power(const Config& config) : Component(config) {
    if (*down_for != 0ns && *down_at == 0ns) down_for.reject("it needs a time in down_at");
    if (*off && *down_at != 0ns) down_at.reject("the node is off from the start");
  }

  static constexpr Range<Picos> kTimes{0ns, 24h};
  Param<bool> off{*this, "off", false, "The node never runs; its router does"};
  Param<Picos> boot_delay{*this, "boot_delay", 0ns, "How long the firmware runs before the host starts", {}, kTimes};
  Param<Picos> down_at{*this, "down_at", 0ns, "When the node stops; 0 ns is never", {}, kTimes};
  Param<Picos> down_for{*this, "down_for", 0ns, "How long until it boots again; 0 ns is for ever", {}, kTimes};
};

// A SeaStar, which also boots its host. The two meet only through HyperTransport, and so have a timeline each.
class SeaStarPart final : public Part {
 public:
  explicit SeaStarPart(Computer& computer);

  void load(Environment& environment) override;
  void describe_waits(std::vector<Finding>& findings) const override;
  std::optional<bool> is_stuck(const Component& waiter) const override {
    return &waiter == &nic_->cpu() ? std::optional(false) : std::nullopt;
  }

 private:
  std::unique_ptr<SeaStarNic> make_nic();
  void map_host_registers(Core& core);
  void boot();
  void go_down();

  Computer& computer_;
  Processors& host_ = computer_.processors();
  Timeline nic_timeline_{computer_.simulation().scheduler()};
  JobSoftware& software_ =
      computer_.loader().allow_jobs(host_, {"weir:images/lightweight_kernel.elf", WEIR_IMAGE_LIGHTWEIGHT_KERNEL});
  FirmwareSettings firmware_{computer_};
  std::optional<Slot<Link>> host_link_;
  std::unique_ptr<SeaStarNic> nic_ = make_nic();
  seastar::Chip chip_{computer_, host_.ram(), nic_->scratch(), nic_->registers};
  Param<bool> has_adapter_{computer_, "has_adapter", computer_.parts().has("handlers"),
                           "Adds a channel adapter; it is there by default if a link leads to more than a mesh"};
  OperatingSystem& os_ = computer_.os();
  Power power_{computer_.child("power")};
  std::vector<std::unique_ptr<Registers>> host_registers_;

  Environment* environment_ = nullptr;
  weir_seastar_boot record_{};
  std::uint64_t host_entry_ = 0;
  bool is_up_ = false;
  Timer host_timer_{computer_, [this] {
                      for (Core& core : host_.cores()) core.cpu->restart(host_entry_);
                    }};
};

SeaStarPart::SeaStarPart(Computer& computer) : computer_(computer) {
  computer.config().find("coupling");  // Stored files may set it, though it no longer has any effect.
  chip_.wake = [cpu = &nic_->cpu()] { cpu->wake(); };
  for (Core& core : host_.cores()) {
    map_host_registers(core);
    core.bus.map(WEIR_SEASTAR_SCRATCH_BASE, nic_->scratch().size(),
                 chip_.hypertransport().add_window([cpu = core.cpu.get()] { cpu->wake(); }));
  }
  chip_.hypertransport().interrupt.connect(computer.loader().interrupt_input(host_));
  computer.count_as_io(chip_.hypertransport().find_counter("io_bytes"));
  computer.use_router(chip_.router());
  computer.connect(chip_.uplink(), {WEIR_KIND_SEASTAR_DATA, WEIR_KIND_SEASTAR_CONTROL});
  computer.loader().leave_job_to_part();

  PartList& parts = computer.parts();
  if (*has_adapter_) parts.add("channel_adapter");
  for (const char* part : {"channel_adapter", "handlers", "disks", "bridge"}) {
    if (*power_.down_at == 0ns || !parts.has(part)) continue;
    const bool is_for_link = *has_adapter_ && !has_adapter_.is_set() && !parts.has("handlers");
    power_.down_at.reject(fmt::format("only a SeaStar with no other part can go down, and this one has '{}'{}", part,
                                      is_for_link ? ", which `links` adds unless you set has_adapter=false" : ""));
  }

  firmware_.fill(record_);
  record_.clock_hertz = nic_->cpu().clock().frequency().hertz;
  record_.streams = chip_.streams();
  record_.scratch_bytes = nic_->scratch().size();
  record_.host_memory_bytes = host_.ram().size();
}

std::unique_ptr<SeaStarNic> SeaStarPart::make_nic() {
  const auto is_on_nic = [](const std::string& block) {
    return block == "nic" || block == "active" || std::ranges::count(seastar::Chip::kParts, block) != 0;
  };
  computer_.split(nic_timeline_, is_on_nic, [this]() -> const Link& {
    return host_link_ ? **host_link_
                      : *host_link_.emplace(computer_.child("host_link").with(kHyperTransport), "serial");
  });
  return make<SeaStarNic>(computer_.child("nic"));
}

void SeaStarPart::map_host_registers(Core& core) {
  Registers& registers = *host_registers_.emplace_back(
      std::make_unique<Registers>(fmt::format("host_registers{}", host_registers_.size()).c_str()));
  registers.on_read(WEIR_SEASTAR_HOST_CLAIM, [this](Access& access) {
    const std::uint32_t causes = chip_.hypertransport().claim();
    if (causes != 0) os_.take_interrupt(access);
    return causes;
  });
  registers.on_write(WEIR_SEASTAR_HOST_SYSTEM_CALL,
                     [this](std::uint32_t, Access& access) { os_.take_system_call(access); });
  registers.on_read(WEIR_SEASTAR_HOST_NODE, [this](Access&) { return record_.node; });
  registers.on_read(WEIR_SEASTAR_HOST_NODES, [this](Access&) { return record_.nodes; });
  registers.on_read(WEIR_SEASTAR_HOST_OPTIONS, [this](Access&) { return record_.options; });
  registers.on_read(WEIR_SEASTAR_HOST_BOOTS, [this](Access&) { return record_.boots; });
  core.bus.map(WEIR_SEASTAR_HOST_BASE, WEIR_DEVICE_BYTES, registers.socket);
}

void SeaStarPart::load(Environment& environment) {
  record_.node = software_.number();
  record_.nodes = software_.nodes().size();
  record_.table_nodes = std::max<std::uint32_t>(record_.table_nodes, record_.nodes);
  chip_.set_identity(record_.node, software_.nodes());
  environment_ = &environment;
  if (!computer_.loader().has_image() || *power_.off) return;
  computer_.measure_as_host(environment);
  boot();
  if (*power_.down_at != 0ns) computer_.simulation().outside().at(*power_.down_at, [this] { go_down(); });
}

void SeaStarPart::boot() {
  const bool is_first = record_.boots == 0;
  if (!is_first) {
    host_.ram().clear();
    nic_->scratch().clear();
  }
  is_up_ = true;
  chip_.set_power(true);
  const std::uint64_t entry = nic_->load(*environment_, firmware_.image(), record_);
  is_first ? nic_->cpu().start(entry) : nic_->cpu().restart(entry);

  JobSoftware::Network& network = computer_.loader().job_network();
  network.options = record_.options;
  network.boots = record_.boots;
  host_entry_ = software_.load(*environment_, network);
  const bool starts_now = is_first && *power_.boot_delay == 0ns;
  starts_now ? host_.start_all(host_entry_) : host_timer_.after(*power_.boot_delay);
}

void SeaStarPart::go_down() {
  is_up_ = false;
  host_timer_.cancel();
  for (Core& core : host_.cores()) core.cpu->halt();
  nic_->cpu().halt();
  chip_.set_power(false);
  const bool for_good = *power_.down_for == 0ns;
  software_.stop(for_good);
  if (for_good) return;
  ++record_.boots;
  computer_.simulation().outside().at(now() + *power_.down_for, [this] { boot(); });
}

// Others may wait for this node in vain, so a report names it. That alone must not make a run stuck.
void SeaStarPart::describe_waits(std::vector<Finding>& findings) const {
  if (environment_ == nullptr || environment_->programs_running() == 0) return;
  if (*power_.off) {
    findings.push_back({&computer_, "is off"});
  } else if (record_.boots != 0 || (!is_up_ && computer_.loader().has_image())) {
    findings.push_back({&computer_, fmt::format("went down at {}{}", rounded(*power_.down_at),
                                                is_up_ ? ", and has booted again" : "")});
  }
}

}  // namespace

std::unique_ptr<Part> make_seastar(Computer& computer) {
  if (!computer.loader().runs_program()) computer.parts().reject("'seastar' needs runs=program");
  return std::make_unique<SeaStarPart>(computer);
}

}  // namespace weir
