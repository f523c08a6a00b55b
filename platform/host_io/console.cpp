#include "host_io/console.hpp"

#include <cstdio>
#include <unistd.h>
#include <utility>

namespace weir {
namespace {

void show(std::uint64_t stream, std::string_view text) {
  if (static_cast<std::uint32_t>(stream) == STDOUT_FILENO) return print_to_console(text);
  std::fflush(stdout);  // keeps the two in order
  std::fwrite(text.data(), 1, text.size(), stderr);
}

}  // namespace

void print_to_console(std::string_view text) {
  std::fwrite(text.data(), 1, text.size(), stdout);
  if (text.find('\n') != std::string_view::npos) std::fflush(stdout);
}

int read_from_console() {
  std::fflush(stdout);  // shows a prompt
  return std::getchar();
}

void ConsoleLines::print(std::uint64_t stream, std::string_view text) {
  constexpr std::size_t kLongestLine = 1 << 20;
  constexpr std::size_t kMostLines = 256;
  std::string& line = unfinished_[stream];
  const bool is_too_much = line.size() + text.size() > kLongestLine || unfinished_.size() > kMostLines;
  const std::size_t whole = is_too_much ? text.size() : text.rfind('\n') + 1;
  if (whole != 0) show(stream, std::exchange(line, {}).append(text.substr(0, whole)));
  line += text.substr(whole);
  if (line.empty()) unfinished_.erase(stream);
}

void ConsoleLines::flush(std::uint64_t stream) {
  if (const auto line = unfinished_.extract(stream)) show(stream, line.mapped());
}

void ConsoleLines::flush() {
  for (const auto& [stream, line] : std::exchange(unfinished_, {})) show(stream, line);
}

}  // namespace weir
