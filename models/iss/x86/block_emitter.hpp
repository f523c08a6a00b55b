#pragma once

#include <deque>
#include <functional>
#include <optional>

#include "iss/x86/assembler.hpp"
#include "iss/x86/translation.hpp"

namespace weir::iss::x86 {

// Emits one version of a block. Each `emit_` function covers the usual case of some instructions and returns false for
// the others; whatever is unusual, at translation or at run time, goes to the interpreter's handler for that step.
class BlockEmitter {
 public:
  BlockEmitter(Assembler& assembler, const BlockRules& rules, Translation& translation)
      : as_(assembler), rules_(rules), translation_(translation), block_(translation.block), xlen_(rules.isa.xlen()) {}

  // The first version, or else the second.
  void emit();

 private:
  using Table = BlockRules::Table;
  using Detours = Translation::Detours;

  // Code that is placed after the block's straight path.
  struct Aside {
    Label start;
    Label back;
    uint64_t unextended = 0;
    std::function<void(Aside&)> emit;
  };

  // block_emitter.cpp
  void emit_countdown();
  void divert_careful_version(const void* entry);
  void emit_steps(const Op* first, const Op* last);
  const Op* emit_step(const Op& op);
  bool emit_control(const Op& op);
  void emit_branch(const Op& op);
  void emit_indirect_jump(const Op& op);
  void emit_exit(Tally cost, Address target);
  void emit_jump_away(BlockKey key);
  const Op* first_way_back() const;

  Aside& set_aside(std::deque<Aside>& asides, std::function<void(Aside&)> emit);
  // A place to jump to that does the present step in some slower way, and goes on after it.
  const Label& unusual();
  Detours& detours_of(const Op& op) const { return translation_.detours[&op - block_.ops.data()]; }
  void count_detour(const Op& op, uint16_t Detours::* kind);
  bool is_often(unsigned detours, unsigned one_in) const { return detours * one_in > rules_.warm_up.careful_runs; }
  // With paging, each change of address space empties the tables, so a step that has missed once will again.
  bool tends_to_miss(unsigned misses) const { return rules_.is_paged ? misses != 0 : is_often(misses, 64); }
  bool is_troubled(const Op& op) const;
  void require_not_ahead();
  bool is_aligned(Address target) const { return rules_.isa.has(kC) || target % 4 == 0; }

  // emit_timing.cpp
  void emit_prediction(const Op& op, bool taken, const Label& slow);
  void emit_target_prediction(const Op& op);
  void emit_operand_cost(const Op& op);

  // emit_log.cpp
  void emit_log(const Probe& probe);

  // emit_memory.cpp
  bool emit_memory(const Op& op);
  void emit_fetch(const Op& op);
  void emit_second_fetch(Address line, const Label& hit);
  void emit_load(const Instruction& instruction, unsigned bytes, bool is_signed);
  void emit_float_load(const Instruction& instruction, unsigned bytes);
  void emit_float_store(const Instruction& instruction, unsigned bytes);
  void emit_store(const Instruction& instruction, unsigned bytes);
  void emit_logged(Xbyak::RegExp place, unsigned bytes, const std::function<void(const Xbyak::RegExp&)>& store);
  void read_into(unsigned guest, const Xbyak::RegExp& place, unsigned bytes, bool is_signed);

  // emit_atomic.cpp
  bool emit_atomic(const Op& op);
  void emit_load_reserved(const Instruction& instruction, unsigned bytes);
  void emit_store_conditional(const Instruction& instruction, unsigned bytes);
  void emit_modify(const Instruction& instruction, unsigned bytes);
  void find_atomically(const Instruction& instruction, std::initializer_list<AccessKind> accesses, unsigned bytes);

  // emit_probes.cpp
  // Bytes at an offset from a register.
  struct Span {
    unsigned base;
    int32_t first;
    unsigned bytes;
    unsigned lane;
  };
  Xbyak::RegExp host_address(const Op& op, AccessKind access, unsigned bytes);
  void find_carefully(const Op& op, Span span);
  void emit_line_miss(const Op& op, Span span, const Label& hit, const Label& slow, uint64_t copied_floats = 0);
  void find_or_refill(const Op& op, Span span);
  bool refills_in_place(const Op& op) const;
  void find_at_once(const Op& op, Span span);
  Table table_of(const Op& op) const;
  bool alternates(const Op& op) const;
  Knowledge::Hit widen(const Op& op, Span span, bool& serves_others) const;
  void probe(Table table, Span span, const Label& miss);
  void address_in_rax(Span span);
  void find_slot(Span span);
  void make_tag(unsigned alignment);
  void probe_lines(Span span, bool is_aligned, const Label& miss);
  void probe_either_line(Span span, const Label& miss);
  void probe_shared_window(Span span, const Label& miss);
  void probe_window(Span span, bool is_one_access, const Label& miss);
  void load_line_offset();

  Assembler& as_;
  const BlockRules& rules_;
  Translation& translation_;
  const Block& block_;
  const unsigned xlen_;
  const bool is_hot_ = translation_.entry != nullptr;
  bool is_careful_ = true;  // the present step
  Label body_;
  // A loop's first pass is emitted apart, so that the others can rely on its checks.
  const Op* first_pass_end_ = nullptr;
  Label loop_;
  Label after_loop_;
  std::optional<Knowledge> known_in_loop_;
  unsigned kept_offsets_ = 0;
  std::deque<Aside> exits_;
  std::deque<Aside> learning_;
  std::deque<Aside> rare_;
  const Op* op_ = nullptr;
  Aside* unusual_ = nullptr;
};

// For instructions that only compute. `unusual` gives the place that interprets the instruction instead.
using Unusual = std::function<const Label&()>;
bool emit_integer(Assembler& as, const Op& op, const Isa& isa, const Unusual& unusual);
// For this instruction and the next together.
bool emit_integer_pair(Assembler& as, const Op& op, const Isa& isa);
// If CF or ZF is set, it runs that code apart from the straight path, to which the label leads back.
using SecondLook = std::function<void(std::function<void(const Label&)>)>;
bool emit_float(Assembler& as, const Op& op, const Isa& isa, const Unusual& unusual, const SecondLook& second_look);
// Whether this machine has the instructions that floats need. If not, they are interpreted.
bool has_floats();
// Takes the unusual way unless mstatus.FS is dirty already, so that translated code need never write it.
void require_dirty_floats(Assembler& as, const Unusual& unusual);

}  // namespace weir::iss::x86
