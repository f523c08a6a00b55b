#pragma once

#include <cstddef>
#include <forward_list>
#include <span>
#include <string>
#include <vector>

#include "iss/instruction.hpp"
#include "iss/meter.hpp"
#include "iss/probes.hpp"
#include "iss/timing.hpp"

namespace weir::iss {

class Hart;
struct Op;

// The step to run next, or null once the block has been left, with the meter charged and the PC set.
using Next = const Op*;
using Handler = Next (*)(Hart&, const Op*);

// What an instruction adds to its cost, by its operands.
struct OperandCost {
  Instruction instruction;
  unsigned bits;  // of the operands
  InstructionCost cost;
  std::vector<Tally> by_top_bit;  // Of the operand that decides, or by how much the first is higher, from 1 - bits on.

  Cycles cycles(const PipelineTiming& pipeline, uint64_t first, uint64_t second) const;
};

// One step of a block: an instruction, the fetch of a new line of code, or the block's end. A fetch covers
// `instruction.bits` bytes from `pc + instruction.imm`.
struct Op {
  Handler run = nullptr;
  Instruction instruction;
  Address pc = 0;
  Tally before = 0;  // What the block has cost up to this step.
  Tally taken = 0;   // What it has cost if this step jumps.
  const OperandCost* operand_cost = nullptr;
  bool may_overlap = false;
  const Probe* probe = nullptr;  // Of a step that is one, and of the access after it.

  // Only the end of a block has no step after it.
  Tally after() const { return this[1].before; }
  Address next_pc() const { return this[1].pc; }
};

enum class EngineKind : uint8_t { interpreter, translator };

// How often a block is interpreted before it is translated, and then runs before it is translated again.
struct WarmUp {
  unsigned cold_runs = 50;
  unsigned careful_runs = 500;

  bool operator==(const WarmUp&) const = default;
};

// The ops in a store of blocks. Linux and its shell need about a fifth of that.
constexpr size_t kStoreCapacity = 1 << 22;

// Everything but the code itself that shapes a block or its translation. Cores that agree on it share both.
struct BlockRules {
  Isa isa;
  std::string pipeline;  // Its signature.
  SkipRule fetch;
  SkipRule data;
  EngineKind engine;
  bool follows_branches = false;  // The pipeline does.
  BranchRule branches{};
  // All lines of data have the same offset to host memory, so an access need not wait for its entry to be loaded.
  bool has_one_ram = true;
  bool is_paged = false;
  bool mixes_sets = false;  // See TableShape.
  WarmUp warm_up{};
  size_t capacity = kStoreCapacity;
  // The one of the fast tables that serves most accesses.
  enum class Table : uint8_t { lines, windows, shared_windows } likeliest = Table::lines;
  const std::set<Address>* probed_entries = nullptr;  // Without these, blocks have no probes at all.

  bool operator==(const BlockRules&) const = default;
};

// A block's entry address with is_user() in bit 0.
using BlockKey = uint64_t;
constexpr BlockKey block_key(Address pc, Privilege privilege) { return pc | is_user(privilege); }

// Instructions with one entry. A branch that is not taken stays in the block, as does a short jump forwards.
struct Block {
  static constexpr size_t kMostInstructions = 64;
  static constexpr size_t kMostBytes = 4 * kMostInstructions;

  // `code` runs to the end of memory or to kMostBytes, and holds at least one whole instruction.
  Block(BlockKey key, std::span<const std::byte> code, const BlockRules& rules, const PipelineTiming& pipeline);

  // Whether decoding `code` would give this block again.
  bool matches(std::span<const std::byte> code) const;
  Address pc() const { return key & ~BlockKey{1}; }
  // At most, to its last step, apart from what its steps charge through the hart.
  Cycles cycles() const { return cycles_in(ops.back().before) + most_added; }
  // Machine mode stands for supervisor mode too.
  Privilege privilege() const { return static_cast<Privilege>(key & 1); }

  BlockKey key;
  std::vector<std::byte> bytes;
  size_t room;  // The size of `code`.
  std::vector<Op> ops;
  std::forward_list<OperandCost> operand_costs;
  std::forward_list<Probe> probes;
  Cycles most_added = 0;  // by operands and by a table of branches
};

// The length of the instruction at the start of `code`, or 0 if it is not all there.
inline size_t whole_instruction(std::span<const std::byte> code) {
  const size_t length = code.empty() ? 0 : instruction_length(static_cast<uint32_t>(code[0]));
  return length <= code.size() ? length : 0;
}

}  // namespace weir::iss
