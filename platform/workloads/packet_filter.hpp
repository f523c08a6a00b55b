#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string>

namespace weir {

// Says whether an Ethernet frame matches that expression in tcpdump's language. Throws an InputError if it is none.
std::function<bool(std::span<const std::uint8_t>)> compile_filter(const std::string& expression);

}  // namespace weir
