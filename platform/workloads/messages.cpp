#include "workloads/messages.hpp"

#include <array>
#include <charconv>
#include <fmt/format.h>

#include "base/error.hpp"
#include "base/quantity.hpp"
#include "base/text.hpp"

namespace weir {
namespace {

struct NumberPrefix {
  std::string_view prefix;
  unsigned bytes;
};

constexpr std::array<NumberPrefix, 8> kNumberPrefixes{
    {{"u8:", 1}, {"u16:", 2}, {"u32:", 4}, {"u64:", 8}, {"i8:", 1}, {"i16:", 2}, {"i32:", 4}, {"i64:", 8}}};

Message packed_numbers(const NumberPrefix& type, std::string_view numbers) {
  const unsigned spare_bits = 64 - 8 * type.bytes;
  const bool is_signed = type.prefix.front() == 'i';
  Message message;
  for (const std::string& word : split(numbers, ' ')) {
    if (word.empty()) continue;
    const std::uint64_t bits = is_signed ? Quantity<std::int64_t>::parse(word) : Quantity<std::uint64_t>::parse(word);
    const std::uint64_t high = bits << spare_bits;
    if (bits != (is_signed ? static_cast<std::int64_t>(high) >> spare_bits : high >> spare_bits)) {
      throw InputError(fmt::format("{} does not fit {}", word, type.prefix.substr(0, type.prefix.size() - 1)));
    }
    for (unsigned byte = 0; byte < type.bytes; ++byte) message.push_back(static_cast<std::uint8_t>(bits >> 8 * byte));
  }
  return message;
}

}  // namespace

Message parse_message(const Value& value) {
  std::string_view text = value.text;
  if (text.starts_with("hex:")) {
    if (std::optional<Message> bytes = from_hex(text.substr(4))) return std::move(*bytes);
    throw InputError(value.where, fmt::format("'{}' must have pairs of hexadecimal digits after 'hex:'", text));
  }
  for (const NumberPrefix& type : kNumberPrefixes) {
    try {
      if (text.starts_with(type.prefix)) return packed_numbers(type, text.substr(type.prefix.size()));
    } catch (const InputError& error) {
      throw InputError(value.where, error.what());
    }
  }
  if (text.starts_with("text:")) text.remove_prefix(5);
  return {text.begin(), text.end()};
}

std::string to_hex(std::span<const std::uint8_t> bytes) {
  constexpr std::string_view kDigits = "0123456789abcdef";
  std::string text;
  text.reserve(2 * bytes.size());
  for (const std::uint8_t byte : bytes) text += {kDigits[byte >> 4], kDigits[byte & 15]};
  return text;
}

std::optional<Message> from_hex(std::string_view text) {
  Message bytes;
  while (!text.empty()) {
    if (std::isspace(static_cast<unsigned char>(text.front())) != 0) {
      text.remove_prefix(1);
      continue;
    }
    if (text.size() < 2 ||
        std::from_chars(text.data(), text.data() + 2, bytes.emplace_back(), 16).ptr != text.data() + 2)
      return std::nullopt;
    text.remove_prefix(2);
  }
  return bytes;
}

}  // namespace weir
