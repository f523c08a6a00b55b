#include "suite/wording.hpp"

#include <algorithm>
#include <bit>
#include <fmt/format.h>

#include "base/text.hpp"
#include "workloads/messages.hpp"

namespace weir {
namespace {

// The bytes of the character that starts `text`, or 0 if a terminal or an XML file could not take it.
std::size_t safe_character_length(std::string_view text) {
  const auto first = static_cast<std::uint8_t>(text.front());
  if (first < 0x80) return (first >= ' ' && first != 0x7f) || first == '\t' || first == '\n' ? 1 : 0;
  const std::size_t length = std::countl_one(first);
  if (length < 2 || length > 4 || length > text.size()) return 0;
  std::uint32_t code = first & (0x7f >> length);
  for (const char next : text.substr(1, length - 1)) {
    if ((next & 0xc0) != 0x80) return 0;
    code = code << 6 | (next & 0x3f);
  }
  const std::uint32_t least = length == 2 ? 0xa0 : length == 3 ? 0x800 : 0x10000;
  const bool reserved = (code >= 0xd800 && code < 0xe000) || code == 0xfffe || code == 0xffff;
  return code < least || code > 0x10ffff || reserved ? 0 : length;
}

std::string shell_word(const std::string& word) {
  const auto is_plain = [](unsigned char c) {
    return std::isalnum(c) != 0 || std::string_view("_-+=./:,@%").find(static_cast<char>(c)) != std::string_view::npos;
  };
  if (!word.empty() && std::ranges::all_of(word, is_plain)) return word;
  const bool escapes = printable(word) != word || word.find('\n') != std::string::npos;
  std::string quoted = escapes ? "$'" : "'";
  for (const char c : word) {
    if (escapes && (c < ' ' || c > '~' || c == '\\' || c == '\'')) {
      quoted += fmt::format("\\{:03o}", static_cast<std::uint8_t>(c));
    } else {
      quoted += c == '\'' ? "'\\''" : std::string(1, c);
    }
  }
  return quoted + "'";
}

}  // namespace

std::string printable(std::string_view bytes) {
  std::string text;
  while (!bytes.empty()) {
    const std::size_t length = safe_character_length(bytes);
    text += length != 0 ? bytes.substr(0, length) : fmt::format("\\x{:02x}", static_cast<std::uint8_t>(bytes.front()));
    bytes.remove_prefix(std::max<std::size_t>(length, 1));
  }
  return text;
}

std::string excerpt(std::string_view bytes) {
  constexpr std::size_t kMostText = 60;
  constexpr std::size_t kMostHex = 16;
  std::string text;
  std::size_t at = 0;
  for (std::size_t length = 0; at < std::min(bytes.size(), kMostText); at += length) {
    length = bytes[at] == '\r' ? 1 : safe_character_length(bytes.substr(at));
    if (length == 0) {
      const Message start(bytes.begin(), bytes.begin() + std::min(bytes.size(), kMostHex));
      return "hex:" + to_hex(start) + (bytes.size() > kMostHex ? "..." : "");
    }
    const std::size_t special = std::string_view("\n\r\t\"\\").find(bytes[at]);
    text += special == std::string_view::npos ? bytes.substr(at, length) : std::string{'\\', "nrt\"\\"[special]};
  }
  return '"' + text + (at < bytes.size() ? "\"..." : "\"");
}

std::string shell_command(std::span<const std::string> words) {
  std::string line;
  for (const std::string& word : words) line += (line.empty() ? "" : " ") + shell_word(word);
  return line;
}

std::string indented(std::string_view text, std::string_view margin) {
  if (text.ends_with('\n')) text.remove_suffix(1);
  std::string lines;
  for (const std::string& line : split(text, '\n')) lines += fmt::format("{}{}\n", line.empty() ? "" : margin, line);
  return lines;
}

std::string counted(std::size_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

}  // namespace weir
