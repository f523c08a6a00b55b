// The guests' console, which is our own standard streams.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>

namespace weir {

void print_to_console(std::string_view text);
// Waits for a byte, or returns EOF.
int read_from_console();

// Prints whole lines, so that those of different cores and processes do not mix. The low half of a `stream` is
// STDOUT_FILENO or STDERR_FILENO, and the high half tells writers apart.
class ConsoleLines {
 public:
  void print(std::uint64_t stream, std::string_view text);

  // These print what is left of unfinished lines.
  void flush(std::uint64_t stream);
  void flush();

 private:
  std::map<std::uint64_t, std::string> unfinished_;
};

}  // namespace weir
