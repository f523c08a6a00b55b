#include "debug/core_choice.hpp"

#include <algorithm>
#include <fmt/format.h>

#include "base/error.hpp"
#include "base/text.hpp"

namespace weir {
namespace {

void collect_cores(Component& block, std::vector<Cpu*>& cores) {
  if (auto* cpu = dynamic_cast<Cpu*>(&block)) return cores.push_back(cpu);
  for (Component* child : block.children()) collect_cores(*child, cores);
}

bool names_core(const std::string& glob, const Cpu* cpu) {
  return glob_matches(glob, cpu->path()) || glob_matches(glob, cpu->config().parent()->path());
}

}  // namespace

std::vector<Cpu*> cores_matching(Simulation& simulation, const std::vector<std::string>& globs, const char* flag) {
  std::vector<Cpu*> cores;
  collect_cores(simulation, cores);
  for (const std::string& glob : globs) {
    if (std::ranges::any_of(cores, [&](const Cpu* cpu) { return names_core(glob, cpu); })) continue;
    std::vector<std::string> names;
    for (const Cpu* cpu : cores) names.push_back(cpu->path());
    throw InputError(flag, fmt::format("no core matches '{}'{}", glob, suggest(glob, names)));
  }
  std::erase_if(cores, [&](const Cpu* cpu) {
    return std::ranges::none_of(globs, [&](const std::string& glob) { return names_core(glob, cpu); });
  });
  return cores;
}

}  // namespace weir
