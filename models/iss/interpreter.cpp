#include "iss/interpreter.hpp"

#include "iss/semantics/step.hpp"

namespace weir::iss {
namespace {

template <typename X, auto Meaning>
[[gnu::flatten]] Next handle(Hart& hart, const Op* op) {
  return (Step<X>{{{hart, op}}}.*Meaning)();
}

template <typename X>
constexpr auto kHandlers = std::to_array<Handler>({
#define WEIR_INSTRUCTION(name, ...) handle<X, &Step<X>::execute_##name>,
#include "iss/instructions.def"
    WEIR_INSTRUCTION(fetch_line) WEIR_INSTRUCTION(end_block)
#undef WEIR_INSTRUCTION
});

}  // namespace

Handler handler_for(Opcode opcode, const Isa& isa) {
  return (isa.has(kRv64) ? kHandlers<uint64_t> : kHandlers<uint32_t>)[static_cast<size_t>(opcode)];
}

void Interpreter::run(Hart& hart) {
  const State& state = hart.state;
  while (state.meter.in_slice()) {
    const BlockKey key = block_key(state.pc, state.privilege);
    const auto* block = static_cast<const Block*>(state.jumps[State::jump_slot(key)]);
    if (block == nullptr || block->key != key) return;
    interpret(hart, *block);
  }
}

}  // namespace weir::iss
