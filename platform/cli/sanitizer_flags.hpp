#pragma once

#include <string>
#include <vector>

namespace weir {

struct SanitizedBy {
  bool is_rv64;
  bool is_clang;
};

// Turns a user's -fsanitize options into those that work with Weir's run-time.
void adapt_sanitizers(std::vector<std::string>& words, SanitizedBy compiler);

}  // namespace weir
