#pragma once

#include <optional>
#include <string>

namespace weir {

// Writes a handler project into `folder`, and overwrites nothing.
int new_command(const std::string& folder, const std::string& kind, const std::optional<std::string>& firmware,
                bool is_driver);

}  // namespace weir
