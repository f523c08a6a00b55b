#include "timing/interlocked.hpp"

namespace weir {
namespace {

using iss::Instruction;
using iss::TimingClass;

class InOrder final : public Interlocked {
 public:
  using Interlocked::Interlocked;

  std::string signature() const override { return "in_order " + parameters(); }

 private:
  bool pairs(const Instruction& /*first*/, const Instruction& /*second*/) const override { return false; }
};

// It has two integer units, and one each for memory, multiplication, floating point and jumps. A branch or jump can be
// only the second of a pair, and the rest issue alone. A pair may lie at any address, but never spans two blocks.
class DualIssue final : public Interlocked {
 public:
  using Interlocked::Interlocked;

  std::string signature() const override { return "dual_issue " + parameters(); }

 private:
  enum class Unit : std::uint8_t { integer, memory, multiplier, floating, jumps, all };

  static Unit unit_of(const Instruction& instruction) {
    using enum TimingClass;
    // clang-format off
    switch (instruction.timing_class()) {
      case alu: return Unit::integer;
      case load: case store: return Unit::memory;
      case multiply: return Unit::multiplier;
      case floating: return Unit::floating;
      case branch: case jump: case indirect_jump: return Unit::jumps;
      default: return Unit::all;
    }
    // clang-format on
  }

  bool pairs(const Instruction& first, const Instruction& second) const override {
    const Unit one = unit_of(first);
    const Unit other = unit_of(second);
    if (one == Unit::jumps || one == Unit::all || other == Unit::all) return false;
    const bool same_destination = first.rd == second.rd && first.rd != iss::kSinkRegister;
    return !same_destination && (one != other || one == Unit::integer);
  }
};

const Registration<InOrder> kInOrder{"in_order", "Five stages, one instruction a cycle, with interlocks"};
const Registration<DualIssue> kDualIssue{"dual_issue", "Up to two instructions a cycle, in order, with interlocks"};

}  // namespace
}  // namespace weir
