#pragma once

#include <optional>
#include <string>
#include <vector>

namespace weir {

struct TestOptions {
  std::string suite;
  std::vector<std::string> filters;
  std::optional<std::string> out;
  std::optional<std::string> junit;
  std::optional<std::string> markdown;
  unsigned jobs = 0;  // 0 is one for each processor
  bool update_baseline = false;
};

// `weir test`. Returns the program's exit code, or throws an InputError.
int test_command(const TestOptions& options, const std::string& weir_version);

}  // namespace weir
