#pragma once

#include <filesystem>
#include <map>
#include <set>
#include <string>

namespace weir {

// Holds any counter exactly, and any metric.
using Amount = long double;
using Amounts = std::map<std::string, Amount>;

std::string format_amount(Amount amount);

// What a suite needs of a result.json.
struct RunResult {
  // Throws an InputError.
  static RunResult read(const std::filesystem::path& file);

  std::string status;
  Amounts metrics;
  Amounts counters;
  std::set<std::string> outputs;
  std::set<std::string> images = {};
};

}  // namespace weir
