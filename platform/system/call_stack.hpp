#pragma once

#include "system/node_code.hpp"

namespace weir {

// The functions that are in progress, as found on the stack.
struct CallStack {
  // Innermost first: the PC, and then an address inside each call.
  std::vector<CodePlace> places;
  // Why the outermost function was not reached, or empty.
  std::string cut_short;
};

// It reads at the width of the registers.
using WordReader = std::function<std::optional<std::uint64_t>(std::uint64_t address)>;
// Through the core's bus.
WordReader word_reader_of(Cpu& cpu);

CallStack unwind(const NodeCode& code, const Cpu& cpu, const WordReader& read_word, SavedRegisters registers);

}  // namespace weir
