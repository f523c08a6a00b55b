#include "debug/gdb/encoding.hpp"

#include <charconv>
#include <cstring>

namespace weir::gdb {

std::string to_hex(std::string_view text) {
  return to_hex({reinterpret_cast<const std::uint8_t*>(text.data()), text.size()});
}

std::string to_hex(std::uint64_t value, unsigned bytes) {
  return to_hex({reinterpret_cast<const std::uint8_t*>(&value), bytes});
}

std::vector<std::uint8_t> parse_bytes(std::string_view hex) {
  if (hex.size() % 2 != 0) throw Refusal();
  std::vector<std::uint8_t> bytes;
  for (; !hex.empty(); hex.remove_prefix(2)) bytes.push_back(parse_number(hex.substr(0, 2)));
  return bytes;
}

std::uint64_t parse_register(std::string_view hex, unsigned bytes) {
  const std::vector<std::uint8_t> parsed = parse_bytes(hex);
  if (parsed.size() != bytes) throw Refusal();
  std::uint64_t value = 0;
  std::memcpy(&value, parsed.data(), bytes);
  return value;
}

std::uint64_t parse_number(std::string_view hex) {
  std::uint64_t value = 0;
  const auto [end, error] = std::from_chars(hex.begin(), hex.end(), value, 16);
  if (error != std::errc() || end != hex.end()) throw Refusal();
  return value;
}

std::string_view take_field(std::string_view& text, char separator) {
  const std::string_view field = text.substr(0, text.find(separator));
  text.remove_prefix(std::min(text.size(), field.size() + 1));
  return field;
}

}  // namespace weir::gdb
