// The guests' console, which is our own standard streams.
#pragma once

#include <array>
#include <map>
#include <string>
#include <string_view>

#include "system/allowance.hpp"

namespace weir {

class ConsoleLines;

// What all writers share. No line of it holds the text of two of them.
class Console {
 public:
  explicit Console(Simulation& simulation)
      : allowance_(simulation, simulation.options().console_limit, "printed", "console_limit") {}

  // From now on, standard input acts as a serial line. A terminal passes on every key but Ctrl-], which interrupts the
  // run. Any other input ends with a Ctrl-D.
  void become_serial_line();
  bool is_serial_line() const { return is_serial_line_; }

 private:
  friend class ConsoleLines;
  using Writer = std::pair<const ConsoleLines*, int>;

  void show(Writer writer, std::string_view text);
  bool wait_for_input(int milliseconds);

  Allowance allowance_;
  std::size_t user_count_ = 0;
  std::string unread_;  // in reverse
  bool input_has_ended_ = false;
  bool is_serial_line_ = false;
  std::array<std::optional<Writer>, 2> in_mid_line_;  // of standard output and standard error
};

// The way of one core or process to the console. If there are others, it holds text back until its line is whole. A
// `stream` is STDOUT_FILENO or STDERR_FILENO.
class ConsoleLines {
 public:
  explicit ConsoleLines(Console& console) : console_(console) { ++console.user_count_; }

  void print(int stream, std::string_view text);
  // Waits for a byte, or returns EOF. On a terminal it first shows what is held back of `prompt`, a stream.
  int read(int prompt);
  // Whether read() would return a byte, after waiting no longer than that. A negative time has no end.
  bool has_input(int prompt, int milliseconds);
  bool input_has_ended() const { return console_.input_has_ended_ && console_.unread_.empty(); }
  // Prints what is left of unfinished lines.
  void flush();

 private:
  Console& console_;
  std::map<int, std::string> unfinished_;
};

}  // namespace weir
