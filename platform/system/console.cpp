#include "system/console.hpp"

#include <cstdio>
#include <poll.h>
#include <termios.h>
#include <unistd.h>
#include <utility>

namespace weir {

void Console::show(Writer writer, std::string_view text) {
  const bool is_error = writer.second != STDOUT_FILENO;
  std::FILE* file = is_error ? stderr : stdout;
  if (is_error) std::fflush(stdout);  // keeps the two in order
  std::optional<Writer>& in_mid_line = in_mid_line_[is_error ? 1 : 0];
  if (in_mid_line && in_mid_line != writer) std::fputc('\n', file);
  in_mid_line = text.ends_with('\n') ? std::nullopt : std::optional(writer);
  std::fwrite(text.data(), 1, text.size(), file);
  // A guest that prints a character at a time has not asked for a flush.
  if (text.size() > 1 || !in_mid_line) std::fflush(file);
}

bool Console::wait_for_input(int milliseconds) {
  pollfd input{STDIN_FILENO, POLLIN, 0};
  if (!unread_.empty() || input_has_ended_ || poll(&input, 1, milliseconds) <= 0) return !unread_.empty();
  std::array<char, BUFSIZ> bytes{};
  const ssize_t count = ::read(STDIN_FILENO, bytes.data(), bytes.size());
  input_has_ended_ = count <= 0;
  if (count > 0) unread_.assign(bytes.rend() - count, bytes.rend());
  if (count <= 0 && is_serial_line_) unread_ = {CEOF, CEOF};  // The first may only end a line.
  return !unread_.empty();
}

void Console::become_serial_line() {
  is_serial_line_ = true;
  static termios before;
  if (tcgetattr(STDIN_FILENO, &before) != 0) return;
  std::fputs("Ctrl-] ends the run.\n", stderr);
  std::atexit([] { tcsetattr(STDIN_FILENO, TCSADRAIN, &before); });
  termios raw = before;
  cfmakeraw(&raw);
  raw.c_oflag = before.c_oflag;  // for our own messages
  raw.c_lflag |= ISIG;
  raw.c_cc[VINTR] = CTRL(']');
  raw.c_cc[VQUIT] = raw.c_cc[VSUSP] = _POSIX_VDISABLE;
  tcsetattr(STDIN_FILENO, TCSADRAIN, &raw);
}

void ConsoleLines::print(int stream, std::string_view text) {
  constexpr std::size_t kLongestLine = 1 << 20;
  if (text.empty() || !console_.allowance_.take(text.size())) return;
  if (console_.user_count_ == 1) return console_.show({this, stream}, text);
  std::string& line = unfinished_[stream];
  const bool is_too_much = line.size() + text.size() > kLongestLine;
  const std::size_t whole = is_too_much ? text.size() : text.rfind('\n') + 1;
  if (whole != 0) console_.show({this, stream}, std::exchange(line, {}).append(text.substr(0, whole)));
  line += text.substr(whole);
  if (line.empty()) unfinished_.erase(stream);
}

bool ConsoleLines::has_input(int prompt, int milliseconds) {
  static const bool is_terminal = isatty(STDIN_FILENO) != 0;
  if (is_terminal && unfinished_.contains(prompt)) console_.show({this, prompt}, unfinished_.extract(prompt).mapped());
  std::fflush(stdout);
  return console_.wait_for_input(milliseconds);
}

int ConsoleLines::read(int prompt) {
  if (!has_input(prompt, -1)) return EOF;
  const auto byte = static_cast<unsigned char>(console_.unread_.back());
  console_.unread_.pop_back();
  return byte;
}

void ConsoleLines::flush() {
  for (const auto& [stream, line] : std::exchange(unfinished_, {})) console_.show({this, stream}, line);
}

}  // namespace weir
