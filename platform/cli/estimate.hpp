#pragma once

#include <string>
#include <vector>

namespace weir {

struct EstimateOptions {
  std::vector<std::string> assignments;
  std::vector<std::string> runs;  // folders; of two that measure one figure, the later wins
  bool json = false;
  bool parameters = false;
};

int estimate_command(const EstimateOptions& options);

}  // namespace weir
