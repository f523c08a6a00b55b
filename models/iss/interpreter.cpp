#include "iss/interpreter.hpp"

#include "iss/semantics/step.hpp"

namespace weir::iss {
namespace {

template <typename X, auto Meaning, bool GoesOn>
[[gnu::flatten]] Next handle(Hart& hart, const Op* op) {
  const Next next = (Step<X>{{{hart, op}}}.*Meaning)();
  return GoesOn && next != nullptr ? next->run(hart, next) : next;
}

template <typename X, bool GoesOn>
constexpr auto kHandlers = std::to_array<Handler>({
#define WEIR_INSTRUCTION(name, ...) handle<X, &Step<X>::execute_##name, GoesOn>,
#include "iss/instructions.def"
    WEIR_INSTRUCTION(fetch_line) WEIR_INSTRUCTION(skip_ahead) WEIR_INSTRUCTION(end_block)
#undef WEIR_INSTRUCTION
});

template <typename X>
Handler handler_of_width(Opcode opcode, EngineKind engine) {
  return (engine == EngineKind::interpreter ? kHandlers<X, true> : kHandlers<X, false>)[static_cast<size_t>(opcode)];
}

template <bool IsObserved>
void run_blocks(Hart& hart) {
  const State& state = hart.state;
  while (state.meter.in_slice()) {
    const BlockKey key = block_key(state.pc, state.privilege);
    const auto* block = static_cast<const Block*>(JumpTable::slot(state.jumps, key));
    if (block == nullptr || block->key != key) return;
    IsObserved ? hart.interpret_observed(*block) : interpret(hart, *block);
  }
}

}  // namespace

Handler handler_for(Opcode opcode, const BlockRules& rules) {
  return (rules.isa.has(kRv64) ? handler_of_width<uint64_t> : handler_of_width<uint32_t>)(opcode, rules.engine);
}

void Interpreter::run(Hart& hart) { is_observed_ ? run_blocks<true>(hart) : run_blocks<false>(hart); }

}  // namespace weir::iss
