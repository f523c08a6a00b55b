#include "iss/block.hpp"

#include <algorithm>
#include <cstring>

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

// Lays out a block's steps, keeping the running cost.
class Layout {
 public:
  Layout(std::vector<Op>& ops, const BlockRules& rules, Address pc, size_t bytes)
      : ops_(ops), rules_(rules), pc_(pc), bytes_left_(bytes) {}

  void add(const Instruction& instruction, InstructionCost cost) {
    add_fetches(instruction.length);
    const auto with = [&](unsigned cycles) {
      // No instruction takes the block's total below one cycle, or a loop could run in no time.
      const unsigned least = cycles_in(so_far_) == 0 ? 1 : 0;
      return so_far_ + make_tally(std::clamp(cycles, least, InstructionCost::kMost), 1, accesses_data(instruction));
    };
    add_step(instruction).taken = with(cost.taken);
    so_far_ = with(cost.straight);
    pc_ = rules_.isa.wrap(pc_ + instruction.length);
    bytes_left_ -= instruction.length;
    bytes_fetched_ -= instruction.length;
  }

  void finish() { add_step({.opcode = Opcode::end_block}); }

 private:
  void add_fetches(size_t length) {
    const FastTables::Shape shape(rules_.fetch);
    while (bytes_fetched_ < length) {
      const Address from = pc_ + bytes_fetched_;
      const size_t wanted = (rules_.fetch.sets == 0 ? length : bytes_left_) - bytes_fetched_;
      const size_t bytes = std::min<size_t>(wanted, shape.line_of(from) + shape.line_bytes() - from);
      add_step({.opcode = Opcode::fetch_line,
                .imm = static_cast<int32_t>(bytes_fetched_),
                .bits = static_cast<uint32_t>(bytes)});
      bytes_fetched_ += bytes;
    }
  }

  Op& add_step(const Instruction& instruction) {
    return ops_.emplace_back(Op{handler_for(instruction.opcode, rules_.isa), instruction, pc_, so_far_});
  }

  std::vector<Op>& ops_;
  const BlockRules& rules_;
  Address pc_;
  size_t bytes_left_;
  size_t bytes_fetched_ = 0;  // Ahead of pc_.
  Tally so_far_ = 0;
};

}  // namespace

Block::Block(BlockKey key, std::span<const std::byte> code, const BlockRules& rules, const PipelineTiming& pipeline)
    : key(key) {
  std::vector<Instruction> instructions;
  std::span<const std::byte> rest = code;
  do {
    const size_t length = whole_instruction(rest);
    ends_with_memory = length == 0;
    if (ends_with_memory) break;
    uint32_t bits = 0;
    std::memcpy(&bits, rest.data(), length);
    instructions.push_back(decode(bits, rules.isa));
    rest = rest.subspan(length);
  } while (instructions.size() < kMostInstructions && !ends_block(instructions.back()));
  bytes.assign(code.data(), rest.data());

  const std::vector<InstructionCost> costs = pipeline.schedule(instructions);
  Layout layout(ops, rules, pc(), bytes.size());
  for (size_t i = 0; i < instructions.size(); ++i) layout.add(instructions[i], costs.at(i));
  layout.finish();
}

bool Block::matches(std::span<const std::byte> code) const {
  if (code.size() < bytes.size() || std::memcmp(code.data(), bytes.data(), bytes.size()) != 0) return false;
  return !ends_with_memory || whole_instruction(code.subspan(bytes.size())) == 0;
}

}  // namespace weir::iss
