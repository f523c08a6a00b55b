// Nothing points to the tables, so they are found by their shape. Each starts at a multiple of 8 bytes:
//
//   count, names, markers, tokens, index of tokens
//
// A name is a length and that many token numbers, and its first letter is the symbol's type. The markers are the
// offsets of every 256th name. The symbols' offsets and their base come after all these since Linux 6.4, and before
// them until then.
#include "system/computer/linux/kallsyms.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "base/rounding.hpp"
#include "system/computer/linux/raw_bytes.hpp"

namespace weir {
namespace {

constexpr std::uint64_t kTableAlignment = 8;
constexpr std::uint64_t kTokenCount = 256;

struct KallsymsTokens {
  std::uint64_t first;
  std::uint64_t end;  // of their index
  std::vector<std::string_view> texts;
};

// A character that occurs in any name is its own token.
std::optional<KallsymsTokens> find_tokens(std::string_view kernel) {
  std::string digits;
  for (char digit = '0'; digit <= '9'; ++digit) digits += {digit, '\0'};
  for (std::uint64_t zero = 0; (zero = kernel.find(digits, zero + 1)) != std::string_view::npos;) {
    std::uint64_t end = zero;
    for (std::uint64_t token = '0'; token < kTokenCount; ++token) end += text_at(kernel, end).size() + 1;
    const std::uint64_t index = round_up(end, kTableAlignment);
    const auto offsets = read_at<std::array<std::uint16_t, kTokenCount>>(kernel, index);
    KallsymsTokens tokens{zero - offsets['0'], index + sizeof offsets, {}};
    std::uint64_t next = tokens.first;
    for (const std::uint16_t offset : offsets) {
      if (tokens.first + offset == next) next += tokens.texts.emplace_back(text_at(kernel, next)).size() + 1;
    }
    if (next == end && tokens.texts.size() == kTokenCount) return tokens;
  }
  return {};
}

// The token numbers of each name, if the count is at that offset.
std::vector<std::string_view> packed_names(std::string_view tables, std::uint64_t count_at) {
  constexpr std::uint64_t kNamesForEachMarker = 256;
  const auto count = read_at<std::uint64_t>(tables, count_at);
  const std::uint64_t first = count_at + kTableAlignment;
  if (count <= kNamesForEachMarker || count > tables.size() - count_at) return {};
  std::vector<std::string_view> names;
  std::uint64_t at = first;
  std::array<std::uint32_t, 2> markers{};
  while (names.size() < count) {
    if (names.size() == kNamesForEachMarker) markers[1] = at - first;
    std::uint64_t length = read_at<std::uint8_t>(tables, at++);
    if (length >= 0x80) length = (length & 0x7f) | read_at<std::uint8_t>(tables, at++) << 7;
    if (length == 0 || !has_bytes(tables, at, length)) return {};
    names.push_back(tables.substr(std::exchange(at, at + length), length));
  }
  if (read_at<decltype(markers)>(tables, round_up(at, kTableAlignment)) != markers) return {};
  return names;
}

}  // namespace

std::vector<ElfImage::Symbol> read_kallsyms(std::string_view kernel) {
  const std::optional<KallsymsTokens> tokens = find_tokens(kernel);
  if (!tokens) return {};
  std::vector<std::string_view> names;
  std::uint64_t count_at = round_down(tokens->first, kTableAlignment);
  while (names.empty() && count_at != 0)
    names = packed_names(kernel.substr(0, tokens->first), count_at -= kTableAlignment);

  const std::uint64_t offsets_bytes = round_up(names.size() * sizeof(std::uint32_t), kTableAlignment);
  for (const std::uint64_t offsets : {tokens->end, count_at - sizeof(std::uint64_t) - offsets_bytes}) {
    const auto base = read_at<std::uint64_t>(kernel, offsets + offsets_bytes);
    if (base >> 48 != 0xffff) continue;
    std::vector<ElfImage::Symbol> symbols;
    for (const std::string_view packed : names) {
      std::string name;
      for (const unsigned char token : packed) name += tokens->texts[token];
      if (name.empty()) return {};
      const std::uint64_t address = base + read_at<std::uint32_t>(kernel, offsets + 4 * symbols.size());
      symbols.push_back({name.substr(1), address, 0, name.find_first_of("tTwW") == 0});
    }
    if (std::ranges::is_sorted(symbols, {}, &ElfImage::Symbol::address)) return symbols;
  }
  return {};
}

}  // namespace weir
