#pragma once

#include <array>
#include <cstring>
#include <fmt/format.h>
#include <functional>
#include <sys/wait.h>
#include <unistd.h>

#include "base/error.hpp"

namespace weir {

struct ChildOutput {
  std::string text;
  bool succeeded;
};

// Does `work` in a child process, and collects what that writes to the descriptor. An exception's message goes there
// too.
inline ChildOutput output_of_child(const std::function<void(int descriptor)>& work) {
  std::array<int, 2> ends{};
  const pid_t child = pipe(ends.data()) == 0 ? fork() : -1;
  if (child < 0) throw InputError(fmt::format("cannot start a process: {}", std::strerror(errno)));
  if (child == 0) {
    try {
      work(ends[1]);
    } catch (const std::exception& error) {
      dprintf(ends[1], "%s", error.what());
      _exit(1);
    }
    _exit(0);
  }
  close(ends[1]);
  std::string text;
  std::array<char, 4096> piece{};
  for (ssize_t count = 0; (count = read(ends[0], piece.data(), piece.size())) > 0;) text.append(piece.data(), count);
  close(ends[0]);
  int status = 0;
  waitpid(child, &status, 0);
  return {text, status == 0};
}

}  // namespace weir
