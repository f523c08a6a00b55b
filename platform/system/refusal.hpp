#pragma once

#include <cerrno>
#include <cstdint>
#include <system_error>

namespace weir {

// Fails the guest's call with this errno.
[[noreturn]] inline void refuse_with(int number) { throw std::system_error(number, std::generic_category()); }

// Passes on the result of a system call, or its error.
inline std::int64_t checked(std::int64_t result) {
  if (result < 0) refuse_with(errno);
  return result;
}

}  // namespace weir
