#pragma once

#include <cstdint>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "workloads/messages.hpp"

// How GDB's remote protocol spells values.
namespace weir::gdb {

// A request that is malformed or cannot be met. It is answered with an error, and the session goes on.
struct Refusal : std::exception {};

using weir::to_hex;
std::string to_hex(std::string_view text);
// A register's bytes, lowest first.
std::string to_hex(std::uint64_t value, unsigned bytes);

// These throw a Refusal.
std::vector<std::uint8_t> parse_bytes(std::string_view hex);
std::uint64_t parse_register(std::string_view hex, unsigned bytes);
std::uint64_t parse_number(std::string_view hex);

// Removes and returns what comes before the separator, or everything if there is none.
std::string_view take_field(std::string_view& text, char separator);

}  // namespace weir::gdb
