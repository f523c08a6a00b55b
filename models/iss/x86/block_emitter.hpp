#pragma once

#include <deque>
#include <functional>

#include "iss/x86/assembler.hpp"

namespace weir::iss::x86 {

// Translates one block. Each `emit_` function covers the usual case of some instructions and returns false for the
// others; whatever is unusual, at translation or at run time, goes to the interpreter's handler for that step.
class BlockEmitter {
 public:
  BlockEmitter(Assembler& assembler, const BlockRules& rules, const Block& block, BlockNumbers& numbers)
      : as_(assembler), rules_(rules), block_(block), numbers_(numbers), xlen_(rules.isa.xlen()) {}

  // Returns the block's entry.
  const void* emit();

 private:
  // Code that is placed after the block's straight path.
  struct Aside {
    Label start;
    Label back;
    std::function<void(Aside&)> emit;
  };

  // block_emitter.cpp
  void emit_step(const Op& op);
  bool emit_control(const Op& op);
  void emit_branch(const Op& op);
  void emit_indirect_jump(const Op& op);
  void emit_exit(Tally cost, Address target);

  // A place to jump to that interprets the present step, and goes on after it.
  const Label& unusual();
  bool is_aligned(Address target) const { return rules_.isa.has(kC) || target % 4 == 0; }

  // emit_timing.cpp
  void emit_prediction(const Op& op, bool taken, const Label& slow);
  void emit_target_prediction(const Op& op);
  void emit_operand_cost(const Op& op);

  // emit_memory.cpp
  bool emit_memory(const Op& op);
  void emit_fetch(const Op& op);
  void emit_load(const Instruction& instruction, unsigned bytes, bool is_signed);
  void emit_store(const Instruction& instruction, unsigned bytes);
  Xbyak::RegExp host_address(const Instruction& instruction, AccessKind access, unsigned bytes);
  void emit_line_miss(const Op& op, unsigned lane, unsigned bytes, const Label& hit, const Label& slow);
  void probe_lines(const Instruction& instruction, unsigned lane, unsigned bytes, const Label& miss);
  void probe_shared_window(const Instruction& instruction, unsigned lane, unsigned bytes, const Label& miss);
  void probe_window(const Instruction& instruction, unsigned lane, unsigned bytes, const Label& miss);

  Assembler& as_;
  const BlockRules& rules_;
  const Block& block_;
  BlockNumbers& numbers_;
  const unsigned xlen_;
  Label body_;
  std::deque<Aside> exits_;
  std::deque<Aside> learning_;
  std::deque<Aside> rare_;
  const Op* op_ = nullptr;
  Aside* unusual_ = nullptr;
};

// For instructions that only compute. `unusual` gives the place that interprets the instruction instead.
using Unusual = std::function<const Label&()>;
bool emit_integer(Assembler& as, const Op& op, const Isa& isa, const Unusual& unusual);
bool emit_float(Assembler& as, const Op& op, const Isa& isa, const Unusual& unusual);
// Takes the unusual way unless mstatus.FS is dirty already, so that translated code need never write it.
void require_dirty_floats(Assembler& as, const Label& unusual);

}  // namespace weir::iss::x86
