#include "timing/predicting.hpp"

#include <fmt/core.h>
#include <typeinfo>

#include "base/model_error.hpp"

namespace weir {

Predicting::Predicting(const Config& config, const Defaults& defaults)
    : Pipeline(config),
      mispredict_(*this, "mispredict_penalty", defaults.mispredict, "Cycles lost to a mispredicted branch or a trap",
                  defaults.origin, kPenalties),
      jump_(*this, "jump_penalty", defaults.jump,
            "Cycles lost to a direct jump, or to any other that is rightly predicted", defaults.jump_origin,
            kPenalties),
      indirect_(*this, "indirect_penalty", like(mispredict_, defaults.indirect),
                "Cycles lost to an indirect jump whose target is not predicted", defaults.origin, kPenalties),
      predictor_(child("predictor").with(*defaults.predictor), "static", defaults.origin) {}

Predicting::Counters::Counters(Component& predictor)
    : seen(predictor, "branches", "Conditional branches",
           [this] { return table != nullptr ? table->branches : branches; }),
      mispredicted(predictor, "mispredictions", "Wrong guesses",
                   [this] { return table != nullptr ? table->mispredictions : mispredictions; }) {}

Cycles Predicting::resolve_branch(iss::Address pc, std::int32_t offset, bool taken) {
  const bool guess = ask(*predictor_, [&](BranchPredictor& model) {
    const bool guessed = model.predict(pc, offset);
    model.learn(pc, taken);
    return guessed;
  });
  ++counters_->branches;
  if (guess != taken) ++counters_->mispredictions;
  return penalty(guess, taken);
}

iss::BranchRule Predicting::branch_rule() const {
  if (shape_.entries == 0) return {};
  return {shape_, *mispredict_, *jump_, *indirect_ - std::min(*jump_, *indirect_)};
}

void Predicting::watch(const iss::BranchTable& table) {
  if (counters_ && shape_.entries != 0) counters_->table = &table;
}

unsigned Predicting::penalty(bool guess, bool taken) const {
  if (guess != taken) return *mispredict_;
  return taken ? *jump_ : 0;
}

iss::InstructionCost Predicting::penalties_of(const iss::Instruction& instruction) const {
  switch (instruction.timing_class()) {
    case iss::TimingClass::branch: {
      if (!static_rule_) return {0, 0};
      const bool guess = ask(*predictor_, &BranchPredictor::predict, 0, instruction.imm);
      return {penalty(guess, false), penalty(guess, true)};
    }
    case iss::TimingClass::jump:
      return {0, *jump_};
    case iss::TimingClass::indirect_jump:
      return {0, shape_.targets != 0 ? std::min(*jump_, *indirect_) : *indirect_};
    case iss::TimingClass::system:
      return {0, *mispredict_};
    default:
      return {0, 0};
  }
}

std::string Predicting::penalty_signature() const {
  const BranchPredictor& predictor = *predictor_;
  return fmt::format("{} {} {} {}", *mispredict_, *jump_, *indirect_,
                     static_rule_ ? typeid(predictor).name() + *static_rule_ : "");
}

}  // namespace weir
