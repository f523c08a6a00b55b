#pragma once

#include <vector>

#include "suite/code_facts.hpp"
#include "suite/costs.hpp"

namespace weir {

// What a baseline keeps of one case. Each has its own versions, since cases may be updated one at a time.
struct BaselineEntry {
  std::string weir_version;
  Amounts costs;
  CodeFacts code;
};

using Baseline = std::map<std::string, BaselineEntry>;

// Throws an InputError.
Baseline read_baseline(const std::filesystem::path& file);
std::string format_baseline(const Baseline& baseline);

// The costs that have moved by more than their tolerance, a line each with old and new.
struct Drift {
  Drift(const Amounts& old_costs, const Amounts& new_costs, const Tolerances& tolerances);

  std::vector<std::string> worse;
  std::vector<std::string> better;
};

// Why a case may cost more: the functions that grew. With no `old`, the costliest functions.
std::vector<std::string> explain_growth(const BaselineEntry* old, const BaselineEntry& now);
// The versions of Weir and of the compilers, where they are known and differ.
std::vector<std::string> explain_versions(const BaselineEntry& old, const BaselineEntry& now);

}  // namespace weir
