#include "iss/block.hpp"

#include <algorithm>
#include <cstring>
#include <optional>

#include "base/model_error.hpp"
#include "iss/csr_file.hpp"
#include "iss/fast_tables.hpp"
#include "iss/interpreter.hpp"

namespace weir::iss {
namespace {

bool ends_block(const Instruction& instruction) {
  switch (instruction.timing_class()) {
    case TimingClass::jump:
    case TimingClass::indirect_jump:
    case TimingClass::system:
      return true;
    case TimingClass::csr:  // The write may enable an interrupt or take away the right to fetch.
      return instruction.writes_csr() && !CsrFile::is_plain_data(instruction.imm);
    default:
      return false;
  }
}

bool accesses_data(const Instruction& instruction) {
  const TimingClass kind = instruction.timing_class();
  return kind == TimingClass::load || kind == TimingClass::store || kind == TimingClass::atomic;
}

// How far the block goes on from this instruction, or 0 if it ends here.
size_t advance(const Instruction& instruction, const Isa& isa) {
  const bool skips_ahead = instruction.opcode == Opcode::jal && instruction.rd == kSinkRegister &&
                           instruction.imm > instruction.length && (isa.has(kC) || instruction.imm % 4 == 0);
  if (skips_ahead) return instruction.imm;
  return ends_block(instruction) ? 0 : instruction.length;
}

// Lays out a block's steps, keeping the running cost.
class Layout {
 public:
  Layout(Block& block, const BlockRules& rules, const PipelineTiming& pipeline)
      : block_(block), rules_(rules), pipeline_(pipeline), pc_(block.pc()) {
    if (rules.probed_entries != nullptr) planner_.emplace(*rules.probed_entries);
  }

  // Adds the first of the instructions that remain.
  void add(std::span<const Instruction> rest, InstructionCost cost) {
    const Instruction& instruction = rest.front();
    add_fetches(rest);
    const TimingClass kind = instruction.timing_class();
    if (cost.varies != InstructionCost::Varies::never && (kind == TimingClass::multiply || kind == TimingClass::divide))
      add_operand_cost(instruction, cost);
    if (kind == TimingClass::branch) block_.most_added += rules_.branches.wrong_way;
    const Probe* probe = planner_ ? add_probes(instruction) : nullptr;
    const auto with = [&](unsigned cycles) {
      // No way out of a block is free, or a loop could run in no time.
      const unsigned least = cycles_in(so_far_) == 0 ? 1 : 0;
      return so_far_ + make_tally(std::clamp(cycles, least, InstructionCost::kMost), 1, accesses_data(instruction));
    };
    if (instruction.opcode == Opcode::jal && rest.size() > 1) {
      add_step({.opcode = Opcode::skip_ahead, .length = instruction.length, .bits = instruction.bits});
      so_far_ = with(cost.taken);
      pc_ = rules_.isa.wrap(pc_ + instruction.imm);
    } else {
      Op& op = add_step(instruction);
      op.taken = with(cost.taken);
      op.may_overlap = cost.may_overlap;
      op.probe = probe;
      so_far_ = with(cost.straight);
      pc_ = rules_.isa.wrap(pc_ + instruction.length);
    }
    bytes_fetched_ -= instruction.length;
  }

  void finish() { add_step({.opcode = Opcode::end_block}); }

 private:
  // A fetch covers what is left of its line, up to the next jump.
  void add_fetches(std::span<const Instruction> rest) {
    const CodeTable::Shape shape(rules_.fetch);
    while (bytes_fetched_ < rest.front().length) {
      size_t run = 0;
      for (const Instruction& instruction : rest) {
        run += instruction.length;
        if (rules_.fetch.sets == 0 || instruction.opcode == Opcode::jal) break;
      }
      const Address from = pc_ + bytes_fetched_;
      const size_t wanted = run - bytes_fetched_;
      const size_t bytes = std::min<size_t>(wanted, shape.line_of(from) + shape.line_bytes() - from);
      add_step({.opcode = Opcode::fetch_line,
                .imm = static_cast<int32_t>(bytes_fetched_),
                .bits = static_cast<uint32_t>(bytes)});
      bytes_fetched_ += bytes;
    }
  }

  void add_operand_cost(const Instruction& instruction, const InstructionCost& cost) {
    const unsigned bits = instruction.works_on_words() ? 32 : rules_.isa.xlen();
    OperandCost& added = block_.operand_costs.emplace_front(OperandCost{instruction, bits, cost, {}});
    added.cost.most_added = std::min(cost.most_added, InstructionCost::kMost);
    const bool has_two = cost.varies == InstructionCost::Varies::with_both;
    for (int bit = has_two ? 1 - static_cast<int>(bits) : 0; bit < static_cast<int>(bits); ++bit) {
      const uint64_t first = uint64_t{1} << std::max(bit, 0);
      const uint64_t second = has_two ? uint64_t{1} << std::max(-bit, 0) : first;
      added.by_top_bit.push_back(make_tally(static_cast<int64_t>(added.cycles(pipeline_, first, second))));
    }
    block_.most_added += added.cost.most_added;
    const uint8_t decides = cost.varies == InstructionCost::Varies::with_first ? instruction.rs1 : instruction.rs2;
    add_step({.opcode = Opcode::operand_cost, .rs1 = decides}).operand_cost = &added;
  }

  // Returns that of its access, if it has one.
  const Probe* add_probes(const Instruction& instruction) {
    const Probe* last = nullptr;
    for (const Probe& probe : planner_->probes_before(instruction, pc_))
      add_step({.opcode = Opcode::probe}).probe = last = &block_.probes.emplace_front(probe);
    return last != nullptr && last->is_access() ? last : nullptr;
  }

  Op& add_step(const Instruction& instruction) {
    return block_.ops.emplace_back(Op{handler_for(instruction.opcode, rules_), instruction, pc_, so_far_});
  }

  Block& block_;
  const BlockRules& rules_;
  const PipelineTiming& pipeline_;
  Address pc_;
  std::optional<ProbePlanner> planner_;

  size_t bytes_fetched_ = 0;  // Ahead of pc_.
  Tally so_far_ = 0;
};

}  // namespace

Cycles OperandCost::cycles(const PipelineTiming& pipeline, uint64_t first, uint64_t second) const {
  const uint64_t mask = ~uint64_t{0} >> (64 - bits);
  const unsigned added = ask(pipeline, &PipelineTiming::operand_cycles, instruction, first & mask, second & mask, bits);
  return std::max(std::min(added, cost.most_added), cost.hidden) - cost.hidden;
}

Block::Block(BlockKey key, std::span<const std::byte> code, const BlockRules& rules, const PipelineTiming& pipeline)
    : key(key), room(code.size()) {
  std::vector<Instruction> instructions;
  instructions.reserve(kMostInstructions);
  size_t end = 0;
  for (size_t at = 0; at < code.size() && instructions.size() < kMostInstructions;) {
    const size_t length = whole_instruction(code.subspan(at));
    if (length == 0) break;
    uint32_t bits = 0;
    std::memcpy(&bits, &code[at], length);
    instructions.push_back(decode(bits, rules.isa));
    instructions.back().place = pc() + at;
    end = at + length;
    const size_t distance = advance(instructions.back(), rules.isa);
    if (distance == 0) break;
    at += distance;
  }
  bytes.assign(code.data(), code.data() + end);

  const std::vector<InstructionCost> costs = ask(pipeline, [&](const PipelineTiming& model) {
    std::vector<InstructionCost> schedule = model.schedule(instructions);
    if (schedule.size() < instructions.size()) throw std::length_error("its schedule lacks some instructions");
    return schedule;
  });
  ops.reserve(instructions.size() + 3 + (end >> rules.fetch.line_shift));  // with its fetches and its end
  Layout layout(*this, rules, pipeline);
  for (size_t i = 0; i < instructions.size(); ++i) layout.add(std::span(instructions).subspan(i), costs[i]);
  layout.finish();
}

bool Block::matches(std::span<const std::byte> code) const {
  return code.size() == room && std::memcmp(code.data(), bytes.data(), bytes.size()) == 0;
}

}  // namespace weir::iss
