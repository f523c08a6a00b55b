#include "active/dispatch_unit.hpp"

#include <array>

#include "base/registry.hpp"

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
    }
    return best;
  }

 private:
  std::array<std::uint32_t, WEIR_MAX_HANDLERS> jump_table_{};
};

const Registration<LeastLoaded> kLeastLoaded{"least_loaded", "Picks a free CPU, or the one with the fewest handlers"};

}  // namespace
}  // namespace weir
