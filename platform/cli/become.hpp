#pragma once

#include <algorithm>
#include <cstring>
#include <string>
#include <unistd.h>
#include <vector>

#include "base/error.hpp"

namespace weir {

// Replaces this process with another program. If that cannot start, the error ends with `advice`.
[[noreturn]] inline void become(std::vector<std::string> words, const std::string& advice) {
  std::vector<char*> pointers(words.size() + 1);
  std::transform(words.begin(), words.end(), pointers.begin(), [](std::string& word) { return word.data(); });
  execvp(pointers[0], pointers.data());
  throw InputError("cannot start '" + words[0] + "': " + std::strerror(errno) + "; " + advice);
}

}  // namespace weir
