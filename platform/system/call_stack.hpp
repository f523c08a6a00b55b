#pragma once

#include <array>

#include "system/node_code.hpp"

namespace weir {

// The integer registers, with the PC in place of x0.
using SavedRegisters = std::array<std::uint64_t, 32>;

// The functions that are in progress, as found on the stack.
struct CallStack {
  // Innermost first: the PC, and then an address inside each call.
  std::vector<CodePlace> places;
  // Why the outermost function was not reached, or empty.
  std::string cut_short;
};

CallStack unwind(const NodeCode& code, Cpu& cpu, SavedRegisters registers);

// Through the core's bus, at the width of its registers.
std::optional<std::uint64_t> read_word(Cpu& cpu, std::uint64_t address);

}  // namespace weir
