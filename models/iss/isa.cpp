#include "iss/isa.hpp"

#include <algorithm>
#include <array>
#include <cctype>
#include <fmt/core.h>
#include <stdexcept>
#include <string>

#include "iss/extensions.hpp"

namespace weir::iss {
namespace {

uint32_t features_named(std::string_view name, std::string_view whole) {
  std::string known;
  for (const Extension& extension : kExtensions) {
    if (extension.name == name) return extension.features;
    known += fmt::format(" {}", extension.name);
  }
  throw std::invalid_argument(fmt::format("'{}' has the unknown extension '{}'; there are:{}", whole, name, known));
}

}  // namespace

Isa::Isa(std::string_view text, bool has_supervisor) {
  std::string lower(text);
  for (char& letter : lower) letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));

  constexpr std::array<std::string_view, 4> kBases{"rv32i", "rv32g", "rv64i", "rv64g"};
  std::string_view rest = lower;
  if (std::find(kBases.begin(), kBases.end(), rest.substr(0, 5)) == kBases.end()) {
    throw std::invalid_argument(fmt::format("'{}' must start with rv32i, rv32g, rv64i or rv64g", text));
  }
  features_ = rest.starts_with("rv64") ? kRv64 : kRv32;
  if (has_supervisor) features_ |= kSupervisor;
  rest.remove_prefix(4);

  while (!rest.empty()) {
    const bool is_long = rest[0] == 'z' || rest[0] == 'x' || rest[0] == 's';
    const std::string_view name = rest.substr(0, is_long ? rest.find('_') : 1);
    if (name != "_") features_ |= features_named(name, text);
    rest.remove_prefix(name.size());
  }
}

std::string Isa::fullest(unsigned xlen) { return fmt::format("rv{}gc_zicond_zawrs_zcb_zba_zbb_zbc_zbs_zkn", xlen); }

uint64_t Isa::misa() const {
  const auto bit = [](char letter) { return uint64_t{1} << (letter - 'a'); };
  uint64_t value = bit('u') | (has(kSupervisor) ? bit('s') : 0) | (has(kRv64) ? uint64_t{2} << 62 : uint64_t{1} << 30);
  for (const Extension& extension : kExtensions) {
    if (extension.name.size() == 1 && !extension.is_shorthand && has(extension.features))
      value |= bit(extension.name[0]);
  }
  return value;
}

}  // namespace weir::iss
