#include "debug/profile.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <numeric>
#include <set>

#include "base/text.hpp"
#include "debug/all_cores.hpp"
#include "debug/profile_stacks.hpp"

namespace weir {
namespace {

using ProfileStack = ProfileNames::Stack;

// Idle time is the last kind.
Cycles awake_cycles(const iss::Costs& costs) { return std::accumulate(costs.begin(), costs.end() - 1, Cycles{0}); }

// What counts as a handler's cycles.
Cycles cycles_of_work(const iss::Costs& costs) {
  const auto [busy, cache, buffer, polling, idle] = costs;
  return busy + cache;
}

// The cores of the nodes that share a name, such as host0 and host1. Other nodes have other code and other clocks.
struct ProfileGroup {
  struct Row {
    iss::Costs costs{};
    Cycles with_callees = 0;
  };
  using Rows = std::map<std::string, Row>;

  std::set<std::string> nodes;
  Cycles cycles = 0;
  Rows functions;
  Rows lines;

  void add(const ProfileNames::Code& code, const iss::Costs& costs) {
    const std::vector<SourceFrame>& frames = code.frames;
    // The run-time's inlined helpers count towards the line that uses them.
    const auto own = std::ranges::find_if(frames, [](const SourceFrame& frame) { return frame.line.is_users(); });
    const SourceFrame& frame = own != frames.end() ? *own : frames.front();
    const std::string line = frame.line.file != nullptr ? frame.line.text() : "?";
    add_costs(lines[fmt::format("{:<24}  {}", line, frame.function)].costs, costs);
    add_costs(functions[frames.front().function].costs, costs);
    cycles += awake_cycles(costs);
  }

  // A function that recurs counts once.
  void add_callers(const ProfileStack* stack, Cycles spent) {
    std::set<std::string_view> seen;
    for (; stack->outer != nullptr; stack = stack->outer) {
      if (seen.insert(stack->function).second) functions[stack->function].with_callees += spent;
    }
  }

  std::string table(const Rows& rows, std::size_t most) const {
    const bool by_function = &rows == &functions;
    std::vector<std::pair<std::string, Row>> sorted(rows.begin(), rows.end());
    std::ranges::stable_sort(sorted, std::greater{}, [](const auto& row) { return awake_cycles(row.second.costs); });
    sorted.resize(std::min(most, sorted.size()));
    constexpr auto kColumns = "{:>12} {:>6} {:>12} {:>11} {:>11} {:>11}{}  {}\n";
    const auto extra = [&](const auto& cell) { return by_function ? fmt::format(" {:>13}", cell) : ""; };
    std::string text = fmt::format(kColumns, "cycles", "share", "busy", "cache", "buffer", "polling",
                                   extra("with callees"), by_function ? "function" : "line");
    for (const auto& [name, row] : sorted) {
      const Cycles own = awake_cycles(row.costs);
      const std::string share = fmt::format("{:.1f}%", 100.0 * static_cast<double>(own) / static_cast<double>(cycles));
      const auto [busy, cache, buffer, polling, idle] = row.costs;
      text += fmt::format(kColumns, own, share, busy, cache, buffer, polling, extra(row.with_callees), name);
    }
    return text;
  }

  std::string tables(std::size_t most) const {
    const std::string others = nodes.size() > 1 ? fmt::format(" and {} more", nodes.size() - 1) : "";
    return fmt::format("Profile of {}{}: {} cycles, without idle time\n{}\n{}", *nodes.begin(), others, cycles,
                       table(functions, most), table(lines, most));
  }
};

std::string folded_frames(const ProfileStack* stack) {
  return stack->outer == nullptr ? "" : folded_frames(stack->outer) + ";" + stack->function;
}

using StackCosts = std::map<const ProfileStack*, iss::Costs>;

std::string folded_lines(const std::string& core, const StackCosts& stacks, Cycles (*count)(const iss::Costs&)) {
  std::set<std::string> lines;
  for (const auto& [stack, costs] : stacks) {
    if (count(costs) != 0) lines.insert(fmt::format("{}{} {}\n", core, folded_frames(stack), count(costs)));
  }
  return fmt::format("{}", fmt::join(lines, ""));
}

class ProfileInstrument final : public Instrument {
 public:
  explicit ProfileInstrument(Environment& environment) : outputs_(environment.outputs()) {
    for (Cpu* cpu : all_cores(environment.simulation())) {
      const NodeCode& code = environment.code_of(*cpu);
      // Linux moves tasks between its cores.
      const Component* scheduler = code.system != nullptr ? cpu->config().parent() : cpu;
      followers_.emplace_back(*cpu, code, names_, suspended_[scheduler]);
    }
  }

  void finish(const RunRecord& /*record*/) override {
    for (const char* name : {"profile.folded", "profile.work.folded"}) outputs_.append(name, "");
    for (const StackFollower& follower : followers_) add_core(follower);
    outputs_.append("profile.txt", tables(SIZE_MAX));
  }

  std::string summary() const override {
    constexpr std::size_t kTopRows = 8;
    return "\n" + tables(kTopRows);
  }

 private:
  void add_core(const StackFollower& follower) {
    follower.cpu().update_observers();
    const std::string core = follower.cpu().path();
    const std::string node = core.substr(0, core.rfind('.'));  // such as host0, or host0.nic
    const std::string outermost = core.substr(0, core.find('.'));
    ProfileGroup& group = groups_[std::string(without_index(outermost)) + node.substr(outermost.size())];
    std::unordered_map<const ProfileNames::Code*, iss::Costs> places;
    for (const StackFollower::Site& site : follower.sites()) {
      if (awake_cycles(site.costs) != 0) add_costs(places[site.code], site.costs);
    }
    if (!places.empty()) group.nodes.insert(node);
    for (const auto& [code, costs] : places) group.add(*code, costs);
    StackCosts stacks;
    for (const auto& [key, context] : follower.contexts()) {
      if (awake_cycles(context.costs) != 0) add_costs(stacks[context.stack], context.costs);
    }
    for (const auto& [stack, costs] : stacks) group.add_callers(stack, awake_cycles(costs));
    outputs_.append("profile.folded", folded_lines(core, stacks, awake_cycles));
    outputs_.append("profile.work.folded", folded_lines(core, stacks, cycles_of_work));
  }

  std::string tables(std::size_t most_rows) const {
    std::vector<std::string> parts;
    for (const auto& [name, group] : groups_) {
      if (group.cycles != 0) parts.push_back(group.tables(most_rows));
    }
    return fmt::format("{}", fmt::join(parts, "\n"));
  }

  OutputFolder& outputs_;
  ProfileNames names_;
  std::map<const Component*, StackFollower::SuspendedStacks> suspended_;
  std::deque<StackFollower> followers_;
  std::map<std::string, ProfileGroup> groups_;
};

}  // namespace

std::unique_ptr<Instrument> make_profile(System& system) {
  return std::make_unique<ProfileInstrument>(system.environment());
}

}  // namespace weir
