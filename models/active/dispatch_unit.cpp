#include "active/dispatch_unit.hpp"

#include <array>

#include "active/cpu_clock.hpp"
#include "base/registry.hpp"
#include "base/tracer.hpp"
#include "kernel/systemc.hpp"

namespace weir {
namespace {

// The CPU that the header names, or else a free one, or else the one with the least to do. Ties go to the lowest.
class LeastLoaded final : public DispatchUnit {
 public:
  using DispatchUnit::DispatchUnit;

  void set_entry(std::uint32_t handler, std::uint32_t pc) override { jump_table_.at(handler) = pc; }
  std::uint32_t entry(std::uint32_t handler) const override {
    return handler < jump_table_.size() ? jump_table_[handler] : 0;
  }

  std::optional<std::uint32_t> choose_cpu(const Header& header, std::span<const CpuLoad> cpus) override {
    const auto load = [&](std::uint32_t cpu) { return std::pair(cpus[cpu].resident, cpus[cpu].runnable); };
    std::optional<std::uint32_t> best;
    for (std::uint32_t cpu = 0; cpu < cpus.size(); ++cpu) {
      const bool allowed = cpus[cpu].has_room && (header.cpu == WEIR_ANY_CPU || header.cpu == cpu);
      if (allowed && (!best || load(cpu) < load(*best))) best = cpu;
      if (best == cpu && load(cpu) == std::pair(0U, 0U)) break;
    }
    take_turn();
    return best;
  }

 private:
  // A choice that need not queue is covered by the latency.
  void take_turn() {
    const Picos start = start_after(now(), Moment{next_turn_, {this, "an earlier dispatch"}}).time;
    next_turn_ = start + interval_;
    busy_ += interval_.count();
    if (start > now()) busy_until(next_turn_);
  }

  Param<Cycles> cycles_{*this,
                        "cycles",
                        5,
                        "Least time from one dispatch to the next, in the CPUs' cycles",
                        assumed("as in the shipped RTL"),
                        {{0, 1'000'000}}};
  Counter busy_{*this, "busy_ps", "Time for which a dispatch kept the next from starting"};
  const Picos interval_ = Clock(cpu_clock_of(*this)).time_of(*cycles_);
  Picos next_turn_{0};
  std::array<std::uint32_t, WEIR_MAX_HANDLERS> jump_table_{};
};

const Registration<LeastLoaded> kLeastLoaded{"least_loaded", "Picks a free CPU, or the one with the fewest handlers"};

}  // namespace
}  // namespace weir
