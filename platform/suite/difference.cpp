#include "suite/difference.hpp"

#include <algorithm>
#include <fmt/format.h>
#include <set>
#include <unordered_map>

#include "suite/wording.hpp"

namespace weir {
namespace {

using PieceCounts = std::unordered_map<std::string_view, std::size_t>;

PieceCounts count_pieces(const Pieces& pieces) {
  PieceCounts counts;
  for (const std::string& piece : pieces) ++counts[piece];
  return counts;
}

// The index of the first of `pieces` that `others` has too few of.
std::optional<std::size_t> first_unmatched(const Pieces& pieces, const Pieces& others) {
  PieceCounts left = count_pieces(others);
  for (std::size_t index = 0; index < pieces.size(); ++index) {
    if (left[pieces[index]]-- == 0) return index;
  }
  return std::nullopt;
}

bool looks_like_text(std::string_view bytes) { return bytes.substr(0, 4096).find('\0') == std::string_view::npos; }

std::string place_in(std::string_view bytes, std::size_t offset) {
  const auto newlines = std::ranges::count(bytes.substr(0, offset), '\n');
  const bool has_lines = looks_like_text(bytes) && bytes.find('\n') != std::string_view::npos;
  return fmt::format("byte {}{}", offset, has_lines ? fmt::format(" (line {})", newlines + 1) : "");
}

std::string how_many_messages(const Pieces& expected, const Pieces& got) {
  return expected.size() == got.size()
             ? ""
             : fmt::format("expected {}, got {}; ", counted(expected.size(), "message"), got.size());
}

}  // namespace

Difference compare_bytes(std::string_view expected, std::string_view got) {
  constexpr std::size_t kMostContext = 20;
  if (expected == got) return std::nullopt;
  const std::size_t offset = std::ranges::mismatch(expected, got).in1 - expected.begin();
  std::size_t from = offset;
  const auto is_text = [](char c) { return c >= ' ' && c <= '~'; };
  while (looks_like_text(expected) && from > 0 && offset - from < kMostContext && is_text(expected[from - 1])) --from;
  const auto rest = [&](std::string_view bytes) {
    return from == bytes.size() ? "the end" : excerpt(bytes.substr(from));
  };
  return fmt::format("differs at {}{}\n  expected  {}\n  got       {}", place_in(expected, offset),
                     expected.size() == got.size()
                         ? ""
                         : fmt::format(", and has {}, not {}", counted(got.size(), "byte"), expected.size()),
                     rest(expected), rest(got));
}

Difference compare_messages(const Pieces& expected, const Pieces& got) {
  if (expected == got) return std::nullopt;
  const auto [wanted, seen] = std::ranges::mismatch(expected, got);
  const std::string which = fmt::format("{}message {}", how_many_messages(expected, got), seen - got.begin() + 1);
  if (seen == got.end()) return fmt::format("{} is missing: {}", which, excerpt(*wanted));
  if (wanted == expected.end()) return fmt::format("{} is not expected: {}", which, excerpt(*seen));
  const bool reordered = !compare_messages_in_any_order(expected, got);
  return fmt::format("{} {}{}", which, compare_bytes(*wanted, *seen).value_or(""),
                     reordered ? "\n  Only the order differs; 'order: any' allows that." : "");
}

Difference compare_messages_in_any_order(const Pieces& expected, const Pieces& got) {
  const std::optional<std::size_t> missing = first_unmatched(expected, got);
  const std::optional<std::size_t> extra = first_unmatched(got, expected);
  if (!missing && !extra) return std::nullopt;
  std::string text = how_many_messages(expected, got);
  if (missing) text += fmt::format("expected message {} is missing", *missing + 1);
  if (extra) text += fmt::format("{}message {} is not expected", missing ? ", and " : "", *extra + 1);
  if (missing && extra) return text + "; it " + compare_bytes(expected[*missing], got[*extra]).value_or("");
  return text + ": " + excerpt(missing ? expected[*missing] : got[extra.value_or(0)]);
}

// Lays the longest piece that fits, and takes pieces back when none does.
Difference compare_bytes_in_any_order(std::string_view expected, const Pieces& got, std::string_view noun) {
  PieceCounts left = count_pieces(got);
  std::set<std::size_t, std::greater<>> lengths;
  std::size_t total = 0;
  for (const std::string& piece : got) {
    total += piece.size();
    if (!piece.empty()) lengths.insert(piece.size());
  }
  std::vector<PieceCounts::iterator> laid;
  std::size_t offset = 0;
  std::size_t furthest = 0;
  std::size_t retreats_left = total == expected.size() ? 1'000'000 : 0;
  for (auto length = lengths.begin(); offset < expected.size();) {
    if (length != lengths.end()) {
      const auto piece = offset + *length <= expected.size() ? left.find(expected.substr(offset, *length)) : left.end();
      ++length;
      if (piece == left.end() || piece->second == 0) continue;
      --piece->second;
      laid.push_back(piece);
      furthest = std::max(furthest, offset += piece->first.size());
      length = lengths.begin();
    } else if (!laid.empty() && retreats_left-- != 0) {
      ++laid.back()->second;
      offset -= laid.back()->first.size();
      length = lengths.upper_bound(laid.back()->first.size());
      laid.pop_back();
    } else {
      return fmt::format("no {} has what is expected at {}: {}", noun, place_in(expected, furthest),
                         excerpt(expected.substr(furthest)));
    }
  }
  for (std::size_t index = got.size(); index-- > 0;) {
    if (!got[index].empty() && left[got[index]] != 0)
      return fmt::format("{} {} is not expected: {}", noun, index + 1, excerpt(got[index]));
  }
  return std::nullopt;
}

}  // namespace weir
