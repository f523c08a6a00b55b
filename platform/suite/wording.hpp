#pragma once

#include <span>
#include <string>
#include <string_view>

namespace weir {

// Valid UTF-8 with no control character but tab and newline: every other byte becomes \xNN.
std::string printable(std::string_view bytes);

// The start of some bytes, on one line: in quotes if they are text, and otherwise as hex.
std::string excerpt(std::string_view bytes);

// One line that a POSIX shell splits into these words. A word with a newline or the like needs $'...' quoting.
std::string shell_command(std::span<const std::string> words);

// Puts `margin` before each line, and ends the last.
std::string indented(std::string_view text, std::string_view margin);

// "1 case", "2 cases".
std::string counted(std::size_t count, std::string_view noun);

}  // namespace weir
