#include "debug/core_choice.hpp"

#include <algorithm>
#include <fmt/format.h>

#include "base/error.hpp"
#include "base/text.hpp"
#include "debug/all_cores.hpp"

namespace weir {
namespace {

bool names_core(const std::string& glob, const Cpu* cpu) {
  return glob_matches(glob, cpu->path()) || glob_matches(glob, cpu->config().parent()->path());
}

}  // namespace

std::vector<Cpu*> cores_matching(Simulation& simulation, const std::vector<std::string>& globs, const char* flag) {
  std::vector<Cpu*> cores = all_cores(simulation);
  for (const std::string& glob : globs) {
    if (std::ranges::any_of(cores, [&](const Cpu* cpu) { return names_core(glob, cpu); })) continue;
    std::vector<std::string> names;
    names.reserve(cores.size());
    for (const Cpu* cpu : cores) names.push_back(cpu->path());
    throw InputError(flag, fmt::format("no core matches '{}'{}", glob, suggest(glob, names)));
  }
  std::erase_if(cores, [&](const Cpu* cpu) {
    return std::ranges::none_of(globs, [&](const std::string& glob) { return names_core(glob, cpu); });
  });
  return cores;
}

}  // namespace weir
