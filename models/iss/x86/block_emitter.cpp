#ifdef __x86_64__

#include "iss/x86/block_emitter.hpp"

namespace weir::iss::x86 {

using namespace Xbyak::util;  // NOLINT(google-build-using-namespace): the names of the host's registers

const void* BlockEmitter::emit() {
  as_.use(RegisterMap(block_));
  // Before the entry, for Engine::block_at().
  as_.align(8);
  if (reinterpret_cast<uintptr_t>(as_.getCurr()) % 16 == 0) as_.dq(0);
  as_.dq(reinterpret_cast<uintptr_t>(&block_));
  const void* entry = as_.getCurr();
  as_.borrow_registers();
  as_.L(body_);

  for (const Op& op : block_.ops) {
    emit_step(op);
    if (op.instruction.opcode == Opcode::jal || op.instruction.opcode == Opcode::jalr) break;
  }
  for (std::deque<Aside>* asides : {&exits_, &learning_, &rare_}) {
    for (Aside& aside : *asides) {
      as_.L(aside.start);
      aside.emit(aside);
    }
  }
  return entry;
}

void BlockEmitter::emit_step(const Op& op) {
  op_ = &op;
  unusual_ = nullptr;
  const Unusual way_out = [this]() -> const Label& { return unusual(); };
  const bool emitted = emit_control(op) || emit_memory(op) || emit_integer(as_, op, rules_.isa, way_out) ||
                       emit_float(as_, op, rules_.isa, way_out);
  if (!emitted) as_.interpret(op);
  if (unusual_ != nullptr) as_.L(unusual_->back);
}

const Label& BlockEmitter::unusual() {
  if (unusual_ == nullptr) {
    unusual_ = &rare_.emplace_back();
    unusual_->emit = [this, op = op_](Aside& aside) {
      as_.interpret(*op);
      as_.jmp(aside.back);
    };
  }
  return unusual_->start;
}

bool BlockEmitter::emit_control(const Op& op) {
  const Instruction& instruction = op.instruction;
  const Address target = rules_.isa.wrap(op.pc + instruction.imm);
  if (instruction.opcode == Opcode::end_block) {
    emit_exit(op.before, op.pc);
  } else if (instruction.opcode == Opcode::fetch_line) {
    emit_fetch(op);
  } else if (instruction.opcode == Opcode::skip_ahead) {
    // Its cost is in the steps after it.
  } else if (instruction.opcode == Opcode::operand_cost) {
    emit_operand_cost(op);
  } else if (instruction.opcode == Opcode::jalr) {
    emit_indirect_jump(op);
  } else if (instruction.opcode == Opcode::jal && is_aligned(target)) {
    as_.set_constant(instruction.rd, op.next_pc(), rax);
    emit_exit(op.taken, target);
  } else if (instruction.timing_class() == TimingClass::branch && is_aligned(target) && !rules_.follows_branches) {
    emit_branch(op);
  } else {
    return false;
  }
  return true;
}

void BlockEmitter::emit_branch(const Op& op) {
  const Instruction& instruction = op.instruction;
  const Reg32e left = as_.in_register(instruction.rs1, xlen_, rax);
  instruction.rs2 == 0 ? as_.test(left, left) : as_.cmp(left, as_.source(instruction.rs2, xlen_));

  const auto jump_if = [&](bool taken, const Label& label) {
    // clang-format off
    switch (instruction.opcode) {
      case Opcode::beq: return taken ? as_.je(label) : as_.jne(label);
      case Opcode::bne: return taken ? as_.jne(label) : as_.je(label);
      case Opcode::blt: return taken ? as_.jl(label) : as_.jge(label);
      case Opcode::bge: return taken ? as_.jge(label) : as_.jl(label);
      case Opcode::bltu: return taken ? as_.jb(label) : as_.jae(label);
      default: return taken ? as_.jae(label) : as_.jb(label);
    }
    // clang-format on
  };

  // The likelier way falls through.
  const Address target = rules_.isa.wrap(op.pc + instruction.imm);
  const Label* const slow = rules_.branches.shape.entries != 0 ? &unusual() : nullptr;
  const auto jump = [this, &op, target, slow] {
    if (slow != nullptr) emit_prediction(op, true, *slow);
    emit_exit(op.taken + make_tally(rules_.branches.rightly_taken), target);
  };
  if (instruction.imm <= 0) {
    Label not_taken;
    jump_if(false, not_taken);
    jump();
    as_.L(not_taken);
  } else {
    Aside& taken = exits_.emplace_back();
    taken.emit = [jump](Aside& /*aside*/) { jump(); };
    jump_if(true, taken.start);
  }
  if (slow != nullptr) emit_prediction(op, false, *slow);
}

void BlockEmitter::emit_indirect_jump(const Op& op) {
  const Instruction& instruction = op.instruction;
  const Reg32e target = Assembler::sized(rax, xlen_);
  as_.copy(target, instruction.rs1);
  if (instruction.imm != 0) as_.add(target, instruction.imm);
  if (!rules_.isa.has(kC)) {
    as_.test(al, 2);
    as_.jnz(unusual());
  }
  block_.privilege() == Privilege::user ? as_.or_(target, 1) : as_.and_(target, ~1);
  if (rules_.branches.shape.guesses_target_of(instruction)) emit_target_prediction(op);
  as_.set_constant(instruction.rd, op.next_pc(), rcx);

  as_.give_registers_back();
  as_.mov(rcx, op.taken);
  as_.add(r15, rcx);
  as_.jns(as_.leave);
  as_.jump_to_key();
}

// Translations are shared, so one cannot point at another: the next block is whichever this hart's table holds.
void BlockEmitter::emit_exit(Tally cost, Address target) {
  const BlockKey key = block_key(target, block_.privilege());
  as_.mov(rcx, cost);
  as_.add(r15, rcx);
  if (key == block_.key) as_.js(body_);
  as_.give_registers_back();
  as_.mov(rax, key);
  as_.jns(as_.leave);
  as_.jump_to_number(numbers_.number_of(key));
}

}  // namespace weir::iss::x86

#endif
