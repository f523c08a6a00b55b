#pragma once

#include <algorithm>
#include <utility>
#include <vector>

#include "iss/block.hpp"

namespace weir::iss::x86 {

// What the code so far has made sure of, on every way to this point, so that later steps need not check it again.
struct Knowledge {
  // The accesses of one lane that lie in this range around a register's value hit in that table.
  struct Hit {
    uint8_t base;
    uint8_t lane;
    BlockRules::Table table;
    bool needs_alignment;  // Only those that are aligned, counted from `first`.
    int32_t first;
    int32_t end;
    size_t to_host;  // Where State has their offset to host memory.

    bool covers(int32_t offset, unsigned bytes) const {
      const auto size = static_cast<int32_t>(bytes);
      return offset >= first && offset + size <= end && (!needs_alignment || (offset - first) % size == 0);
    }
    bool operator==(const Hit&) const = default;
  };

  enum Fact : uint8_t { not_ahead, floats_dirty, inexact, rounds_to_nearest };

  static constexpr uint64_t bit(unsigned index) { return index < 64 ? uint64_t{1} << index : 0; }

  // Says whether it is news, and so must be checked.
  bool learn(Fact fact) { return (std::exchange(facts, facts | bit(fact)) & bit(fact)) == 0; }
  bool is_narrow(unsigned guest) const { return (narrow & bit(guest)) != 0; }
  bool is_unextended(unsigned guest) const { return (unextended & bit(guest)) != 0; }

  // That register has a new value.
  void forget(unsigned guest) {
    narrow &= ~bit(guest);
    unextended &= ~bit(guest);
    copied &= ~bit(guest);
    std::erase_if(hits, [guest](const Hit& hit) { return hit.base == guest; });
  }

  // A refill may replace any entry for a line.
  void forget_lines() {
    std::erase_if(hits, [](const Hit& hit) { return hit.table == BlockRules::Table::lines; });
    code_lines.clear();
  }

  bool implies(const Knowledge& other) const {
    const auto includes = [](const auto& all, const auto& some) {
      return std::ranges::all_of(some, [&](const auto& one) { return std::ranges::count(all, one) != 0; });
    };
    return (other.facts & ~facts) == 0 && (other.narrow & ~narrow) == 0 && (other.copied & ~copied) == 0 &&
           includes(code_lines, other.code_lines) && includes(hits, other.hits) &&
           (other.in_rcx == 0 || other.in_rcx == in_rcx);
  }

  uint64_t facts = 0;
  // By register: an integer whose upper half only extends the sign of the lower, or a float that is NaN-boxed.
  uint64_t narrow = 1;
  uint64_t unextended = 0;  // Narrow ones whose host register has only the lower half right so far.
  uint64_t copied = 0;      // Floats that are in their host registers, as well as at home.
  size_t in_rcx = 0;        // The place in State that rcx has a copy of, if any.
  std::vector<Address> code_lines{};
  std::vector<Hit> hits{};
};

}  // namespace weir::iss::x86
