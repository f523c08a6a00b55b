#include "active/dispatch_unit.hpp"
#include "rtl/rtl_block.hpp"

namespace weir::rtl {
namespace {

class RtlDispatch final : public RtlBlock<DispatchUnit, 3> {
 public:
  RtlDispatch(const sc_module_name& name, const Config& config, DesignFactory factory)
      : RtlBlock(name, config, factory, {"cmd_handler", "cmd_pc", "cmd_cpu"}) {}

  void reset(std::uint32_t cpus) override { rtl_.reset("cpus", cpus); }

  void set_entry(std::uint32_t handler, std::uint32_t pc) override {
    command(kSetEntry, {handler, pc, 0});
    written_.at(handler) = pc;
  }

  std::uint32_t entry(std::uint32_t handler) const override {
    present({{read_handler_, std::min<std::uint32_t>(handler, UINT8_MAX)}});
    const std::uint32_t pc = read_pc_.get();
    const std::uint32_t given = handler < written_.size() ? written_[handler] : 0;
    return check(pc == given, "says that handler {} is at {:#x}, but was given {:#x}", handler, pc, given) ? pc : given;
  }

  std::optional<std::uint32_t> choose_cpu(const Header& header, std::span<const CpuLoad> cpus) override {
    show(cpus);
    command(kChoose, {header.handler, 0, header.cpu});
    if (rsp_found_.get() == 0) {
      // It is asked again only when a handler returns.
      const auto idle = [](const CpuLoad& load) { return load.has_room && load.resident == 0; };
      check(!std::ranges::all_of(cpus, idle) || (header.cpu != WEIR_ANY_CPU && header.cpu >= cpus.size()),
            "chose no CPU, though all are idle");
      return std::nullopt;
    }
    const std::uint32_t cpu = rsp_cpu_.get();
    const bool good = check(cpu < cpus.size(), "chose CPU {}, but there are only {}", cpu, cpus.size()) &&
                      check(header.cpu == WEIR_ANY_CPU || header.cpu == cpu,
                            "chose CPU {}, but the header names CPU {}", cpu, header.cpu) &&
                      check(cpus[cpu].has_room, "chose CPU {}, whose ATB has no room", cpu);
    return good ? std::optional(cpu) : std::nullopt;
  }

 private:
  enum Op { kSetEntry, kChoose };
  static constexpr std::size_t kMostCpus = 64;

  void show(std::span<const CpuLoad> cpus) {
    std::uint64_t has_room = 0;
    std::array<std::uint16_t, kMostCpus> resident{};
    std::array<std::uint16_t, kMostCpus> runnable{};
    for (std::size_t cpu = 0; cpu < cpus.size(); ++cpu) {
      has_room |= std::uint64_t{cpus[cpu].has_room} << cpu;
      resident.at(cpu) = cpus[cpu].resident;
      runnable.at(cpu) = cpus[cpu].runnable;
    }
    rtl_.move_to(std::max(now(), answered()));
    cpu_has_room_.set(has_room);
    cpu_resident_.set(resident);
    cpu_runnable_.set(runnable);
  }

  Pin cpu_has_room_ = rtl_.pin("cpu_has_room");
  Pin cpu_resident_ = rtl_.pin("cpu_resident");
  Pin cpu_runnable_ = rtl_.pin("cpu_runnable");
  Pin rsp_found_ = rtl_.pin("rsp_found");
  Pin rsp_cpu_ = rtl_.pin("rsp_cpu");
  Pin read_handler_ = rtl_.pin("read_handler");
  Pin read_pc_ = rtl_.pin("read_pc");

  std::array<std::uint32_t, WEIR_MAX_HANDLERS> written_{};
};

}  // namespace

std::unique_ptr<Component> make_dispatch(const Config& config, DesignFactory factory) {
  return make<RtlDispatch>(config, factory);
}

}  // namespace weir::rtl
