#pragma once

#include <stdexcept>
#include <string>

namespace weir {

// Bad usage, configuration or input. `where` is such as "system.yaml:14:7" or "--set mode=x", and may be empty.
class InputError : public std::runtime_error {
 public:
  explicit InputError(const std::string& cause) : std::runtime_error(cause) {}
  InputError(const std::string& where, const std::string& cause)
      : std::runtime_error(where.empty() ? cause : where + ": " + cause) {}
};

}  // namespace weir
