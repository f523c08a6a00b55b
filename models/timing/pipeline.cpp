#include "timing/pipeline.hpp"

#include <array>
#include <fmt/core.h>
#include <typeinfo>

#include "base/model_error.hpp"
#include "base/registry.hpp"
#include "timing/branch_predictor.hpp"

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

// Issues in order, and assumes full forwarding. Division holds the pipeline. A result that is still on its way when a
// block ends delays nothing in the next.
class Interlocked : public Pipeline {
 public:
  using Pipeline::Pipeline;

  std::vector<InstructionCost> schedule(std::span<const Instruction> block) const override {
    std::vector<InstructionCost> costs;
    std::array<unsigned, iss::kRegisterCount> ready{};
    unsigned cycle = 0;
    const Instruction* alone = nullptr;  // in the cycle before `cycle`
    for (const Instruction& instruction : block) {
      const unsigned slot = alone != nullptr && pairs(*alone, instruction) ? cycle - 1 : cycle;
      const unsigned issue = std::max({slot, ready[instruction.rs1], ready[instruction.rs2], ready[instruction.rs3]});
      const InstructionCost own = occupancy(instruction);
      costs.push_back({issue + own.straight - cycle, issue + own.taken - cycle});
      ready[instruction.rd] = issue + latency(instruction.timing_class());
      alone = issue >= cycle ? &instruction : nullptr;
      cycle = issue + own.straight;
    }
    return costs;
  }

  Cycles trap_cycles() const override { return 1 + *mispredict_; }

  bool follows_branches() const override { return !static_rule_; }
  Cycles resolve_branch(iss::Address pc, std::int32_t offset, bool taken) override {
    const bool guess = ask(*predictor_, [&](BranchPredictor& model) {
      const bool guessed = model.predict(pc, offset);
      model.learn(pc, taken);
      return guessed;
    });
    ++branches_->seen;
    if (guess != taken) ++branches_->mispredicted;
    return penalty(guess, taken);
  }

 protected:
  // Whether `second` may issue in the same cycle, if its operands are ready. `first` must take one cycle.
  virtual bool pairs(const Instruction& first, const Instruction& second) const = 0;

  std::string parameters() const {
    return fmt::format("{} {} {} {} {} {} {} {} {} {} {}", *alu_, *load_, *atomic_, *multiply_, *float_, *csr_,
                       *divide_, *float_divide_, *mispredict_, *jump_,
                       static_rule_ ? predictor_name() + *static_rule_ : "");
  }

 private:
  // Only a dynamic predictor sees branches run.
  struct BranchCounters {
    explicit BranchCounters(Component& predictor)
        : seen(predictor, "branches", "Conditional branches"),
          mispredicted(predictor, "mispredictions", "Wrong guesses") {}

    Counter seen;
    Counter mispredicted;
  };

  std::string predictor_name() const {
    const BranchPredictor& predictor = *predictor_;
    return typeid(predictor).name();
  }

  unsigned penalty(bool guess, bool taken) const {
    if (guess != taken) return *mispredict_;
    return taken ? *jump_ : 0;
  }

  InstructionCost occupancy(const Instruction& instruction) const {
    switch (instruction.timing_class()) {
      case TimingClass::branch: {
        if (!static_rule_) return {};
        const bool guess = ask(*predictor_, &BranchPredictor::predict, 0, instruction.imm);
        return {1 + penalty(guess, false), 1 + penalty(guess, true)};
      }
      case TimingClass::jump:
        return {1, 1 + *jump_};
      case TimingClass::indirect_jump:
      case TimingClass::system:
        return {1, 1 + *mispredict_};
      case TimingClass::divide:
        return {*divide_};
      case TimingClass::float_divide:
        return {*float_divide_};
      default:
        return {};
    }
  }

  unsigned latency(TimingClass kind) const {
    // clang-format off
    switch (kind) {
      case TimingClass::alu: return *alu_;
      case TimingClass::load: return *load_;
      case TimingClass::atomic: return *atomic_;
      case TimingClass::multiply: return *multiply_;
      case TimingClass::floating: return *float_;
      case TimingClass::csr: return *csr_;
      default: return 1;
    }
    // clang-format on
  }

  using Count = Param<std::uint32_t>;
  static constexpr Origin kClassic = assumed("a classic five-stage pipeline");
  static constexpr Range<std::uint32_t> kLatencies{1, 1000};
  static constexpr Range<std::uint32_t> kPenalties{0, 1000};

  Count alu_{*this, "alu_latency", 1, "Cycles from any other integer operation to its use", kClassic, kLatencies};
  Count load_{*this, "load_latency", 2, "Cycles from a load that hits to a use of its result", kClassic, kLatencies};
  Count atomic_{*this,    "atomic_latency",
                *load_,   "Cycles from an atomic operation to its use; by default, as for a load",
                kClassic, kLatencies};
  Count multiply_{*this, "multiply_latency", 3, "Cycles from a multiplication to its use", kClassic, kLatencies};
  Count float_{*this, "float_latency", 4, "Cycles from a floating-point operation to its use", kClassic, kLatencies};
  Count csr_{*this, "csr_latency", 1, "Cycles from a read of a CSR to its use", kClassic, kLatencies};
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
  Slot<BranchPredictor> predictor_{*this, "predictor", "static", kClassic};

  const std::optional<std::string> static_rule_ = predictor_->static_rule();
  const std::unique_ptr<BranchCounters> branches_ =
      static_rule_ ? nullptr : std::make_unique<BranchCounters>(*predictor_);
};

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

const Registration<OnePerCycle> kOnePerCycle{"one_per_cycle", "Every instruction takes one cycle"};
const Registration<InOrder> kInOrder{"in_order", "Five stages, one instruction a cycle, with interlocks"};
const Registration<DualIssue> kDualIssue{"dual_issue", "Up to two instructions a cycle, in order, with interlocks"};

}  // namespace
}  // namespace weir
