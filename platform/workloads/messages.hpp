#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "base/settings.hpp"

namespace weir {

using Message = std::vector<std::uint8_t>;

// Messages that are made or read only when they are needed.
class MessageList {
 public:
  virtual ~MessageList() = default;
  virtual std::uint64_t size() const = 0;
  // May throw an InputError.
  virtual Message at(std::uint64_t index) const = 0;
  // The length of the longest.
  virtual std::uint64_t longest() const = 0;
};

// Bytes as users write them: plain text, "text:...", "hex:0a ff", or little-endian numbers such as "u32:1 0x20".
// Throws an InputError.
Message parse_message(const Value& value);

// The first line of a file of saved messages, which names the fields of the others.
inline constexpr std::string_view kMessagesHeader = "# format 1: time_ns from to queue bytes\n";

std::string to_hex(std::span<const std::uint8_t> bytes);
// Skips spaces. Nothing if the rest is not pairs of digits.
std::optional<Message> from_hex(std::string_view text);

inline std::string_view as_text(std::span<const std::uint8_t> bytes) {
  return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

}  // namespace weir
