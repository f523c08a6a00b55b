#include "system/computer/handlers/handler_runs.hpp"

#include <weir/abi/boot.h>

namespace weir {

Environment::HandlerFinder handler_finder(const ActiveSide& side, const Processors& processors, std::uint32_t frames) {
  return [&side, &processors, frames](const Finding& finding) -> std::optional<HandlerRun> {
    for (const Invocation* run : side.invocations()) {
      Cpu* cpu = processors.cores()[run->cpu].cpu.get();
      const bool is_current = run == side.current(run->cpu);
      // A device cannot name the core, but may know its PC.
      const bool names_core = dynamic_cast<const Cpu*>(finding.who) != nullptr;
      const bool is_about_core = names_core ? finding.who == cpu : finding.pc == cpu->pc();
      if (finding.invocation ? finding.invocation != run->number : !is_current || !is_about_core) continue;
      const std::uint64_t frame =
          frames + std::uint64_t{run->context} * (WEIR_FRAME_BYTES(cpu->isa().xlen()) + side.mtu());
      return HandlerRun{
          side.name_of(run->header), cpu, is_current, run->has_run ? std::optional(frame) : std::nullopt, {},
          side.trigger_of(*run)};
    }
    return {};
  };
}

}  // namespace weir
