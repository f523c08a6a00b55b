#include "timing/pipeline.hpp"

#include <array>
#include <fmt/core.h>

#include "base/registry.hpp"

namespace weir {
namespace {

using iss::Instruction;
using iss::InstructionCost;
using iss::TimingClass;

class OnePerCycle final : public Pipeline {
 public:
  using Pipeline::Pipeline;

  std::vector<InstructionCost> schedule(std::span<const Instruction> block) const override {
    return std::vector<InstructionCost>(block.size());
  }
  std::string signature() const override { return "one_per_cycle"; }
  Cycles trap_cycles() const override { return 1; }
};

// Assumes full forwarding, and that a backward branch is predicted taken and a forward one not. Division holds the
// pipeline. A result that is still on its way when a block ends delays nothing in the next.
class InOrder final : public Pipeline {
 public:
  using Pipeline::Pipeline;

  std::vector<InstructionCost> schedule(std::span<const Instruction> block) const override {
    std::vector<InstructionCost> costs;
    std::array<unsigned, iss::kRegisterCount> ready{};
    unsigned cycle = 0;
    for (const Instruction& instruction : block) {
      const unsigned issue = std::max({cycle, ready[instruction.rs1], ready[instruction.rs2], ready[instruction.rs3]});
      const InstructionCost own = occupancy(instruction);
      costs.push_back({issue - cycle + own.straight, issue - cycle + own.taken});
      ready[instruction.rd] = issue + latency(instruction.timing_class());
      cycle = issue + own.straight;
    }
    return costs;
  }

  std::string signature() const override {
    return fmt::format("in_order {} {} {} {} {} {} {}", *load_, *multiply_, *float_, *divide_, *float_divide_,
                       *mispredict_, *jump_);
  }
  Cycles trap_cycles() const override { return 1 + *mispredict_; }

 private:
  InstructionCost occupancy(const Instruction& instruction) const {
    const unsigned flush = 1 + *mispredict_;
    switch (instruction.timing_class()) {
      case TimingClass::branch:
        return instruction.imm <= 0 ? InstructionCost{flush, 1 + *jump_} : InstructionCost{1, flush};
      case TimingClass::jump:
        return {1, 1 + *jump_};
      case TimingClass::indirect_jump:
      case TimingClass::system:
        return {1, flush};
      case TimingClass::divide:
        return {*divide_};
      case TimingClass::float_divide:
        return {*float_divide_};
      default:
        return {};
    }
  }

  unsigned latency(TimingClass kind) const {
    if (kind == TimingClass::load || kind == TimingClass::atomic) return *load_;
    if (kind == TimingClass::multiply) return *multiply_;
    return kind == TimingClass::floating ? *float_ : 1;
  }

  using Count = Param<std::uint32_t>;
  static constexpr Origin kClassic = assumed("a classic five-stage pipeline");
  static constexpr Range<std::uint32_t> kLatencies{1, 1000};
  static constexpr Range<std::uint32_t> kPenalties{0, 1000};

  Count load_{*this, "load_latency", 2, "Cycles from a load that hits to a use of its result", kClassic, kLatencies};
  Count multiply_{*this, "multiply_latency", 3, "Cycles from a multiplication to its use", kClassic, kLatencies};
  Count float_{*this, "float_latency", 4, "Cycles from a floating-point operation to its use", kClassic, kLatencies};
  Count divide_{*this, "divide_cycles", 20, "Cycles that an integer division takes", kClassic, kLatencies};
  Count float_divide_{*this, "float_divide_cycles", 20, "Cycles that fdiv or fsqrt takes", kClassic, kLatencies};
  Count mispredict_{*this,    "mispredict_penalty",
                    2,        "Cycles lost to a mispredicted branch, indirect jump or trap",
                    kClassic, kPenalties};
  Count jump_{*this,
              "jump_penalty",
              0,
              "Cycles lost to a direct jump or a branch rightly predicted taken",
              assumed("the paper's MIPS cores hide it in a delay slot"),
              kPenalties};
};

const Registration<OnePerCycle> kOnePerCycle{"one_per_cycle", "Every instruction takes one cycle"};
const Registration<InOrder> kInOrder{"in_order",
                                     "Single issue, in order, with interlocks and static branch prediction"};

}  // namespace
}  // namespace weir
