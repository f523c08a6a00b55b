#include "cli/repeat_script.hpp"

#include <fmt/format.h>

#include "suite/wording.hpp"

namespace weir {

void write_repeat_script(const RunOptions& options, std::uint64_t seed, OutputFolder& outputs) {
  if (!outputs.enabled()) return;
  const std::vector<std::string>& typed = options.command;
  const std::vector<std::string> start{std::filesystem::read_symlink("/proc/self/exe"), typed.front(), "--set",
                                       fmt::format("sim.seed={}", seed)};
  // The run must not replace the results that the script lies among. A guest may have an --out of its own, later on.
  std::vector<std::string> rest(typed.begin() + 1, typed.end());
  const auto out =
      std::ranges::find_if(rest, [](const auto& word) { return word == "--out" || word.starts_with("--out="); });
  if (out != rest.end()) rest.erase(out, out + (*out == "--out" ? 2 : 1));
  if (options.for_suite) std::erase(rest, "--for-suite");
  outputs.append("finding.sh",
                 fmt::format("#!/bin/bash\n"
                             "# Repeats the run. Its arguments, such as --gdb 1234, go to Weir.\n"
                             "cd {} && exec {} --out \"$(mktemp -d)\" \"$@\" {}\n",
                             shell_command({&options.typed_in, 1}), shell_command(start), shell_command(rest)));
}

}  // namespace weir
