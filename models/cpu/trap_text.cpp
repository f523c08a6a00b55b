#include "cpu/trap_text.hpp"

#include <fmt/format.h>

#include "iss/missing_extension.hpp"

namespace weir {

std::string describe_trap(const Cpu& cpu, const iss::Trap& trap) {
  const std::string advice = missing_extension(cpu, trap);
  return fmt::format("{} (cause {}) at PC {:#x}, tval {:#x}{}{}", trap.cause(), trap.code, trap.pc, trap.value,
                     advice.empty() ? "" : ": ", advice);
}

std::string missing_extension(const Cpu& cpu, const iss::Trap& trap) {
  if (trap.code != static_cast<unsigned>(iss::Exception::illegal_instruction)) return "";
  // Without its number, the key is for all of a node's cores.
  const std::string path = cpu.path();
  const std::string setting = path.substr(0, path.find_last_not_of("0123456789") + 1) + ".isa";
  return iss::explain_missing_extension(trap.value, trap.pc, cpu.isa(), setting);
}

}  // namespace weir
