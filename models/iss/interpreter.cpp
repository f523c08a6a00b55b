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
    WEIR_INSTRUCTION(fetch_line) WEIR_INSTRUCTION(skip_ahead) WEIR_INSTRUCTION(operand_cost) WEIR_INSTRUCTION(probe)
        WEIR_INSTRUCTION(end_block)
#undef WEIR_INSTRUCTION
});

// Stands in for the own handler of a branch or an indirect jump, so that pipelines which do not follow branches pay
// nothing.
template <typename X, bool GoesOn>
Next handle_followed_branch(Hart& hart, const Op* op) {
  const Next next = hart.follow_branch(op, kHandlers<X, false>[static_cast<size_t>(op->instruction.opcode)]);
  return GoesOn && next != nullptr ? next->run(hart, next) : next;
}

template <typename X, bool GoesOn>
const Handler* handlers_for(const BlockRules& rules) {
  static const auto kFollowing = [] {
    auto handlers = kHandlers<X, GoesOn>;
    for (size_t index = 0; index < handlers.size(); ++index) {
      const Instruction step{.opcode = static_cast<Opcode>(index)};
      if (step.is_real() && (step.timing_class() == TimingClass::branch || step.opcode == Opcode::jalr))
        handlers[index] = handle_followed_branch<X, GoesOn>;
    }
    return handlers;
  }();
  return rules.follows_branches || rules.branches.shape.entries != 0 ? kFollowing.data() : kHandlers<X, GoesOn>.data();
}

template <bool GoesOn>
const Handler* handlers_of_width(const BlockRules& rules) {
  return rules.isa.has(kRv64) ? handlers_for<uint64_t, GoesOn>(rules) : handlers_for<uint32_t, GoesOn>(rules);
}

}  // namespace

const Handler* single_steps(const BlockRules& rules) { return handlers_of_width<false>(rules); }

Handler handler_for(Opcode opcode, const BlockRules& rules) {
  const bool goes_on = rules.engine == EngineKind::interpreter;
  return (goes_on ? handlers_of_width<true>(rules) : single_steps(rules))[static_cast<size_t>(opcode)];
}

void Interpreter::run(Hart& hart) {
  const State& state = hart.state;
  while (state.meter.in_slice()) {
    const BlockKey key = block_key(state.pc, state.privilege);
    const auto* block = static_cast<const Block*>(JumpTable::find(state.jumps, key));
    if (block == nullptr) return;
    block->ops.front().run(hart, block->ops.data());
  }
}

}  // namespace weir::iss
