#include "system/call_stack.hpp"

#include <fmt/format.h>

#include <weir/abi/job.h>

#include "cpu/cpu.hpp"
#include "system/control_flow.hpp"
#include "system/frame_rule.hpp"

namespace weir {
namespace {

// A return address less this is inside the call, whichever length that has.
constexpr std::uint64_t kShortestCall = 2;

// What the walk needs to know of a place. A recursion asks again and again.
struct UnwindFacts {
  std::optional<FrameRule> rule;
  bool is_outermost = false;
  bool may_be_call = false;

  explicit UnwindFacts(CodePlace place) {
    // A call through a bad pointer has made no frame yet.
    rule = place.image != nullptr ? frame_rule_at(*place.image, place.address) : FrameRule();
    if (place.image == nullptr) return;
    const ElfImage::Symbol* function = place.function();
    is_outermost = function != nullptr && (function->name == "main" || function->address == place.image->entry());
    const std::optional<PlacedInstruction> instruction = instruction_holding(*place.image, place.address);
    may_be_call = !instruction || is_call(*instruction);
  }
};

// The kernel makes this the return address of every handler.
bool is_handlers_exit(CodePlace place) {
  return place.image != nullptr && place.image->symbol("weir_return") == place.address;
}

// A thread is started by a return to its function, whose start is in ra from just before that until it calls another.
bool is_start_of_thread(CodePlace return_place, const CallStack& stack) {
  const ElfImage::Symbol* function = return_place.function();
  return function != nullptr && return_place.address == function->address &&
         (stack.places.size() == 1 || stack.places.back().function() == function);
}

}  // namespace

WordReader word_reader_of(Cpu& cpu) {
  return [&cpu](std::uint64_t address) {
    std::uint64_t word = 0;
    const std::span bytes(reinterpret_cast<std::uint8_t*>(&word), cpu.isa().xlen() / 8);
    return cpu.read_memory(cpu.isa().wrap(address), bytes) ? std::optional(word) : std::nullopt;
  };
}

CallStack unwind(const NodeCode& code, const Cpu& cpu, const WordReader& read_word, SavedRegisters registers) {
  std::map<std::uint64_t, UnwindFacts> known;
  const auto facts_at = [&](std::uint64_t pc) { return &known.try_emplace(pc, code.find(pc)).first->second; };
  CallStack stack{{code.find(registers[0])}, ""};
  const auto cut_short = [&](std::string why) { return CallStack{std::move(stack.places), std::move(why)}; };

  std::size_t innermost = 0;  // or that which a signal interrupted
  for (const UnwindFacts* facts = facts_at(registers[0]); !facts->is_outermost;) {
    if (!facts->rule) return cut_short("the image has no symbols to find its callers by");
    const FrameRule& rule = *facts->rule;
    const bool is_first = stack.places.size() == innermost + 1;
    // Only the innermost function can have called nothing, so start-up code is all that else does not save ra.
    if (!is_first && !rule.saved[kReturnAddressRegister]) break;
    const std::uint64_t top = cpu.isa().wrap(registers[rule.base] + rule.offset);
    if (!is_first && top <= registers[kStackPointerRegister]) return cut_short("the stack is corrupt from here on");
    for (std::size_t index = 1; index < registers.size(); ++index) {
      if (!rule.saved[index]) continue;
      const std::optional<std::uint64_t> word = read_word(top + *rule.saved[index]);
      if (!word) return cut_short(fmt::format("the stack is corrupt: {:#x} is not in memory", top));
      registers[index] = *word;
    }
    registers[kStackPointerRegister] = top;

    const std::uint64_t return_address = registers[kReturnAddressRegister];
    const CodePlace caller = code.find(return_address - kShortestCall);
    const ElfImage* image = stack.places.back().image;
    constexpr std::size_t kDeepestSignal = 1000;
    if (return_address == WEIR_SIGNAL_RETURN && image != nullptr && image->head().is_linux() &&
        innermost < kDeepestSignal) {
      for (std::size_t index = 0; index < registers.size(); ++index)
        registers[index] = read_word(top + WEIR_SIGNAL_REGISTERS + index * sizeof top).value_or(0);
      innermost = stack.places.size();
      stack.places.push_back(code.find(registers[0]));
      facts = facts_at(registers[0]);
      continue;
    }
    facts = facts_at(return_address - kShortestCall);
    // The kernel is entered by a trap, which leaves the handler's ra in place.
    if (image != nullptr && caller.image != nullptr && caller.image != image && code.system == nullptr) break;
    if (!facts->may_be_call) {
      if (is_handlers_exit(code.find(return_address)) || (return_address == 0 && image != nullptr)) break;
      if (is_start_of_thread(code.find(return_address), stack)) break;
      return cut_short(fmt::format("the stack is corrupt: {:#x} is no return address", return_address));
    }
    stack.places.push_back(caller);
  }
  return stack;
}

}  // namespace weir
