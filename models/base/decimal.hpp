#pragma once

#include <charconv>
#include <optional>
#include <string_view>

namespace weir {

// Nothing, unless the whole text is digits.
inline std::optional<unsigned> decimal_up_to(std::string_view text, unsigned most) {
  unsigned number = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
  return error == std::errc() && end == text.end() && number <= most ? std::optional(number) : std::nullopt;
}

}  // namespace weir
