#include "system/computer/handlers/handler_core.hpp"

#include <fmt/format.h>

namespace weir {

bool HandlerCore::scans_string() const {
  constexpr std::array kScanners{"rawmemchr", "stpcpy", "stpncpy", "strcat",  "strchr", "strcmp",
                                 "strcpy",    "strlen", "strncat", "strncmp", "strncpy"};
  const std::string function = function_at_(pc());
  return std::ranges::any_of(kScanners, [&](const char* name) { return function == name; });
}

std::string HandlerCore::stack_overflow(const Invocation& invocation, std::uint32_t stack_pointer) const {
  const std::uint32_t bottom = stacks_.bottom_of(invocation.context);
  if (stack_pointer >= bottom) return "";
  return fmt::format(
      "stack overflow: needs at least {} bytes of stack, but has {}; recurse less, move large arrays to the heap, or "
      "raise {}.stack",
      std::uint64_t{stacks_.bytes_each()} + bottom - stack_pointer, stacks_.bytes_each(),
      cpu_.config().parent()->path());
}

}  // namespace weir
