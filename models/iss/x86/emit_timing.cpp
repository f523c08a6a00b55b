// The costs that are known only as a block runs: those of a dynamic predictor, and those that depend on an operand.
#ifdef __x86_64__

#include "iss/x86/block_emitter.hpp"

namespace weir::iss::x86 {

using namespace Xbyak::util;  // NOLINT(google-build-using-namespace): the names of the host's registers

namespace {

constexpr size_t kPredictor = offsetof(State, predictor);

}  // namespace

// BranchTable::learn(), for a branch that has gone that way. `slow` interprets the branch instead.
void BlockEmitter::emit_prediction(const Op& op, bool taken, const Label& slow) {
  const BranchRule& rule = rules_.branches;
  const BranchShape& shape = rule.shape;
  const Xbyak::Address history = dword[as_.in_state(kPredictor + offsetof(BranchTable, history))];
  const Xbyak::Address counters = qword[as_.in_state(kPredictor + offsetof(BranchTable, counters))];
  Xbyak::RegExp counter = rax;
  if (shape.history_bits == 0) {
    as_.mov(rax, counters);
    counter = rax + shape.slot_of(op.pc);
  } else {
    as_.mov(as_.spare().cvt32(), history);
    if (shape.hashed_bits == 0) {
      as_.mov(eax, ecx);
    } else {
      as_.imul(eax, ecx, static_cast<int>(shape.factor()));
      as_.shr(eax, static_cast<int>(shape.shift()));
    }
    if (shape.hashed_bits != 0 || shape.history_bits > shape.index_bits()) as_.and_(eax, shape.spread());
    as_.xor_(eax, shape.slot_of(op.pc));
    as_.add(rax, counters);
  }

  Aside& learn = set_aside(learning_, [=, this, &slow](Aside& aside) {
    as_.cmp(as_.next_in_log(), 0);
    as_.jne(slow);
    as_.cmp(byte[counter], shape.weakly_not_taken() + 1);
    // Neither way is likelier, so nothing branches. The carry is set if the guess was "not taken".
    taken ? as_.inc(byte[counter]) : as_.dec(byte[counter]);
    if (!taken) as_.cmc();
    as_.sbb(rax, rax);
    as_.sub(qword[as_.in_state(kPredictor + offsetof(BranchTable, mispredictions))], rax);
    as_.and_(rax, rule.wrong_way - (taken ? rule.rightly_taken : 0));
    as_.shl(rax, 2 * kTallyFieldBits);
    as_.add(r15, rax);
    as_.jmp(aside.back);
  });
  as_.cmp(byte[counter], taken ? shape.strongest : 0);
  as_.jne(learn.start);
  as_.L(learn.back);

  as_.inc(qword[as_.in_state(kPredictor + offsetof(BranchTable, branches))]);
  if (shape.history_bits == 0) return;
  if (shape.hashed_bits == 0) {
    as_.lea(ecx, ptr[rcx + rcx + (taken ? 1 : 0)]);
    as_.and_(ecx, (1U << shape.history_bits) - 1);
  } else {
    as_.shr(ecx, 1);
    if (taken) as_.or_(ecx, shape.after(0, true));
  }
  as_.mov(history, ecx);
}

// BranchTable::learn_target(), for the BlockKey in rax.
void BlockEmitter::emit_target_prediction(const Op& op) {
  const Xbyak::Address latest = qword[rcx + rules_.branches.shape.target_slot_of(op.pc) * sizeof(Address)];
  Aside& learn = set_aside(learning_, [=, this, &slow = unusual()](Aside& aside) {
    as_.cmp(as_.next_in_log(), 0);
    as_.jne(slow);
    as_.mov(latest, rax);
    as_.mov(rcx, make_tally(rules_.branches.wrong_target));
    as_.add(r15, rcx);
    as_.jmp(aside.back);
  });
  as_.mov(rcx, qword[as_.in_state(kPredictor + offsetof(BranchTable, targets))]);
  as_.cmp(rax, latest);
  as_.jne(learn.start);
  as_.L(learn.back);
}

void BlockEmitter::emit_operand_cost(const Op& op) {
  const OperandCost& cost = *op.operand_cost;
  const auto top_bit = [&](const Reg64& host, unsigned guest) {
    const Reg32e value = Assembler::sized(host, cost.bits);
    as_.copy(value, guest);
    if (cost.instruction.divides_with_sign()) {
      as_.test(value, value);
      as_.js(unusual());
    }
    as_.bsr(value, value);
    as_.jz(unusual());
  };
  const bool has_two = cost.cost.varies == InstructionCost::Varies::with_both;
  top_bit(rax, has_two ? cost.instruction.rs1 : op.instruction.rs1);
  if (has_two) {
    top_bit(rcx, cost.instruction.rs2);
    as_.sub(rax, rcx);
  }
  as_.mov(as_.spare(), reinterpret_cast<uintptr_t>(&cost.by_top_bit[has_two ? cost.bits - 1 : 0]));
  as_.add(r15, qword[rcx + rax * 8]);
}

}  // namespace weir::iss::x86

#endif
