#ifdef __x86_64__

#include "iss/x86/block_emitter.hpp"

namespace weir::iss::x86 {

using namespace Xbyak::util;  // NOLINT(google-build-using-namespace): the names of the host's registers

void BlockEmitter::emit() {
  as_.use(RegisterMap(block_));
  const void* entry = as_.begin_entry(translation_);
  as_.borrow_registers();
  as_.L(body_);
  if (!is_hot_) emit_countdown();

  first_pass_end_ = is_hot_ ? first_way_back() : nullptr;
  if (first_pass_end_ != nullptr) emit_steps(block_.ops.data(), first_pass_end_);
  first_pass_end_ = nullptr;
  emit_steps(block_.ops.data(), &block_.ops.back());

  for (std::deque<Aside>* asides : {&exits_, &learning_, &rare_}) {
    for (Aside& aside : *asides) {
      as_.L(aside.start);
      as_.known = {.unextended = aside.unextended};
      aside.emit(aside);
    }
  }
  if (is_hot_) divert_careful_version(entry);
  translation_.entry = entry;
}

// A hart that comes that way puts the hot version in its table.
void BlockEmitter::divert_careful_version(const void* entry) {
  as_.replace_with_jump(translation_.countdown, as_.getCurr());
  as_.link(translation_.numbers.number_of(block_.key), entry);
  as_.jmp(body_);
}

void BlockEmitter::emit_countdown() {
  translation_.countdown = as_.getCurr();
  translation_.steps.resize(block_.ops.size());
  as_.dec(dword[rip + &translation_.heat->runs_left]);
  as_.js(set_aside(rare_, [this](Aside& /*aside*/) {
           as_.mov(rcx, reinterpret_cast<uintptr_t>(&translation_));
           as_.call(as_.heat);
           as_.jmp(body_);
         }).start);
}

const Op* BlockEmitter::first_way_back() const {
  const auto found = std::ranges::find_if(block_.ops, [this](const Op& op) {
    const Instruction& instruction = op.instruction;
    const bool is_branch = instruction.is_real() && instruction.timing_class() == TimingClass::branch;
    return (is_branch || instruction.opcode == Opcode::jal) && op.pc + instruction.imm == block_.pc();
  });
  return found == block_.ops.end() || rules_.follows_branches || !is_aligned(block_.pc()) || is_troubled(*found)
             ? nullptr
             : &*found;
}

void BlockEmitter::emit_steps(const Op* first, const Op* last) {
  const Op* const loop_end = known_in_loop_ ? first_way_back() : nullptr;
  for (const Op* op = first; op <= last;) {
    const Opcode opcode = op->instruction.opcode;
    const bool ends_loop = op == loop_end;
    op = emit_step(*op);
    if (opcode == Opcode::jal || opcode == Opcode::jalr) break;
    if (ends_loop) {
      as_.L(after_loop_);
      if (as_.known.implies(*known_in_loop_))
        as_.known = *known_in_loop_;
      else
        as_.known = {};
    }
  }
}

// Returns the next.
const Op* BlockEmitter::emit_step(const Op& op) {
  op_ = &op;
  unusual_ = nullptr;
  is_careful_ = !is_hot_ || is_troubled(op);
  as_.defers_extension = !is_careful_;
  if (!is_hot_) translation_.steps[&op - block_.ops.data()] = as_.getCurr();
  if (is_careful_) as_.forget_all();
  if (emit_integer_pair(as_, op, rules_.isa)) return &op + 2;

  const Unusual way_out = [this]() -> const Label& { return unusual(); };
  const SecondLook second_look = [this](std::function<void(const Label&)> look) {
    Aside& aside = set_aside(learning_, [look = std::move(look)](Aside& own) { look(own.back); });
    as_.jbe(aside.start);
    as_.L(aside.back);
  };
  const bool emitted = emit_control(op) || emit_memory(op) || emit_atomic(op) ||
                       emit_integer(as_, op, rules_.isa, way_out) ||
                       emit_float(as_, op, rules_.isa, way_out, second_look);
  if (!emitted) as_.interpret(op);
  if (is_careful_) as_.forget_all();
  if (unusual_ != nullptr && is_careful_) as_.L(unusual_->back);
  return &op + 1;
}

// Such a step is careful even in a hot block, which would else hardly ever get past it.
bool BlockEmitter::is_troubled(const Op& op) const {
  const Detours& detours = detours_of(op);
  unsigned foreseen = detours.to_window;
  if (alternates(op) || refills_in_place(op)) foreseen += detours.to_second_line;
  if (refills_in_place(op)) foreseen += detours.to_refill;
  return is_often(detours.all - foreseen, 4);
}

BlockEmitter::Aside& BlockEmitter::set_aside(std::deque<Aside>& asides, std::function<void(Aside&)> emit) {
  Aside& aside = asides.emplace_back();
  aside.unextended = as_.known.unextended;
  aside.emit = std::move(emit);
  return aside;
}

const Label& BlockEmitter::unusual() {
  if (unusual_ == nullptr) {
    unusual_ = &set_aside(rare_, [this, op = op_, is_careful = is_careful_](Aside& aside) {
      if (!is_careful) {
        as_.extend_all();
        return as_.jmp(translation_.steps[op - block_.ops.data()]);
      }
      count_detour(*op, &Detours::all);
      as_.interpret(*op);
      as_.jmp(aside.back);
    });
  }
  return unusual_->start;
}

void BlockEmitter::count_detour(const Op& op, uint16_t Detours::* kind) {
  if (!is_hot_) as_.inc(word[rip + &(detours_of(op).*kind)]);
}

void BlockEmitter::require_not_ahead() {
  if (!as_.known.learn(Knowledge::not_ahead)) return;
  as_.cmp(as_.next_in_log(), 0);
  as_.jne(unusual());
}

bool BlockEmitter::emit_control(const Op& op) {
  const Instruction& instruction = op.instruction;
  const Address target = rules_.isa.wrap(op.pc + instruction.imm);
  if (instruction.opcode == Opcode::end_block) {
    emit_exit(op.before, op.pc);
  } else if (instruction.opcode == Opcode::fetch_line) {
    emit_fetch(op);
  } else if (instruction.opcode == Opcode::skip_ahead || instruction.opcode == Opcode::fence) {
    // Its cost is in the steps after it.
  } else if (instruction.opcode == Opcode::operand_cost) {
    emit_operand_cost(op);
  } else if (instruction.opcode == Opcode::probe) {
    emit_log(*op.probe);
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
  const Address target = rules_.isa.wrap(op.pc + instruction.imm);
  if (target == block_.pc()) as_.extend_all();
  const unsigned bits = as_.known.is_narrow(instruction.rs1) && as_.known.is_narrow(instruction.rs2) ? 32 : xlen_;
  const Reg32e left = as_.in_register(instruction.rs1, bits, rax);
  instruction.rs2 == 0 ? as_.test(left, left) : as_.cmp(left, as_.source(instruction.rs2, bits));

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
  const Label* const slow = rules_.branches.shape.entries != 0 ? &unusual() : nullptr;
  const auto jump = [this, &op, target, slow] {
    if (slow != nullptr) emit_prediction(op, true, *slow);
    emit_exit(op.taken + make_tally(rules_.branches.rightly_taken), target);
  };
  const auto go_on = [this, &op, slow] {
    if (slow != nullptr) emit_prediction(op, false, *slow);
  };
  if (&op == first_pass_end_) {
    jump_if(false, set_aside(exits_, [this, go_on](Aside& /*aside*/) {
                     go_on();
                     as_.jmp(after_loop_);
                   }).start);
    return jump();
  }
  if (instruction.imm <= 0) {
    Label not_taken;
    jump_if(false, not_taken);
    Knowledge known = as_.known;
    jump();
    as_.known = std::move(known);
    as_.L(not_taken);
  } else {
    jump_if(true, set_aside(exits_, [jump](Aside& /*aside*/) { jump(); }).start);
  }
  go_on();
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

  as_.extend_all();
  as_.give_registers_back();
  as_.mov(rcx, op.taken);
  as_.add(r15, rcx);
  as_.jns(as_.leave);
  as_.jump_to_key();
}

void BlockEmitter::emit_exit(Tally cost, Address target) {
  const BlockKey key = block_key(target, block_.privilege());
  as_.extend_all();
  as_.mov(rax, cost);
  as_.add(r15, rax);
  if (op_ == first_pass_end_) {
    as_.jns(set_aside(exits_, [this, key](Aside& /*aside*/) { emit_jump_away(key); }).start);
    known_in_loop_ = as_.known;
    return as_.L(loop_);
  }
  if (key == block_.key) as_.js(known_in_loop_ && as_.known.implies(*known_in_loop_) ? loop_ : body_);
  emit_jump_away(key);
}

// Translations are shared, so one cannot point at another: the next block is whichever this hart's table holds. The
// flags are those of the addition to the meter.
void BlockEmitter::emit_jump_away(BlockKey key) {
  as_.give_registers_back();
  as_.mov(rax, key);
  as_.jns(as_.leave);
  as_.jump_to_number(translation_.numbers.number_of(key));
}

}  // namespace weir::iss::x86

#endif
