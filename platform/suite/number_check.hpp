#pragma once

#include <optional>

#include "config/yaml.hpp"
#include "suite/run_result.hpp"

namespace weir {

// What a suite expects of a metric or a counter. A glob stands for the sum of all that it matches.
class NumberCheck {
 public:
  // Throws an InputError.
  NumberCheck(const Yaml& entry, const char* noun);

  // What does not hold, if anything.
  std::optional<std::string> check(const Amounts& amounts) const;

 private:
  Amount read_amount(const Yaml& entry) const;

  const char* noun_;
  std::string name_;
  std::optional<Amount> least_;
  std::optional<Amount> most_;
  std::optional<Amount> equals_;
  double within_percent_ = 0;
};

}  // namespace weir
