#include "system/core_limits.hpp"

#include <fmt/format.h>
#include <fstream>

#include "cpu/cpu.hpp"

namespace weir {
namespace {

std::size_t count_cores(const Component& root, bool only_running) {
  std::size_t count = 0;
  root.for_each([&](const Component& block) {
    const auto* cpu = dynamic_cast<const Cpu*>(&block);
    count += cpu != nullptr && !(only_running && cpu->halted()) ? 1 : 0;
  });
  return count;
}

void check_mappings(const std::string& users, std::size_t mappings) {
  constexpr std::size_t kOtherMappings = 500;
  const std::size_t needed = mappings + kOtherMappings;
  if (std::size_t allowed = 0; std::ifstream("/proc/sys/vm/max_map_count") >> allowed && needed > allowed) {
    throw InputError(
        fmt::format("{} would run, for which Linux must allow {} mappings, not {}; raise the sysctl vm.max_map_count",
                    users, needed, allowed));
  }
}

}  // namespace

void CoreLimits::add(const Component& node, std::size_t alike, const std::string& where) {
  constexpr std::size_t kMostCores = 65'536;
  cores_ += alike * count_cores(node, false);
  if (cores_ > kMostCores) throw InputError(where, fmt::format("the system is past the limit of {} cores", kMostCores));
}

void CoreLimits::check_room_for_nodes(std::size_t nodes, double mappings_each) {
  check_mappings(fmt::format("{} nodes", nodes), static_cast<std::size_t>(static_cast<double>(nodes) * mappings_each));
}

void CoreLimits::check_room_for_threads(const Component& root) {
  const std::size_t cores = count_cores(root, true);
  check_mappings(fmt::format("{} cores", cores), 2 * cores);
}

}  // namespace weir
