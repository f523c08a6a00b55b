#pragma once

#include <optional>
#include <string>

#include "base/component.hpp"
#include "iss/branch_table.hpp"

namespace weir {

// Guesses whether a core's conditional branches are taken. The pipeline says what a wrong guess costs.
class BranchPredictor : public Component {
 public:
  static constexpr const char* kKind = "predictor";
  using Component::Component;

  // `offset` is from the branch to its target.
  virtual bool predict(iss::Address pc, std::int32_t offset) const = 0;
  // Follows each predict() with what the branch did.
  virtual void learn(iss::Address /*pc*/, bool /*taken*/) {}

  // A predictor whose guess depends on the offset alone names its rule here. Its guesses are then priced once, with
  // `pc` 0, for all cores with that rule, and it is not called as they run.
  virtual std::optional<std::string> static_rule() const { return std::nullopt; }
  // One that a table of this shape describes says so, and is not called either: each core keeps the table itself.
  virtual iss::BranchShape table_shape() const { return {}; }
};

}  // namespace weir
