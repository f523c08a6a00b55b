#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "base/lazy_pages.hpp"

namespace weir::check {

// A byte of flags for each byte of a memory. Pages whose bytes all have the same flags take no room.
class Shadow {
 public:
  using Flags = std::uint8_t;
  static constexpr Flags kUnwritten = 1;
  static constexpr Flags kStack = 2;
  static constexpr Flags kGap = 4;  // of the heap, but in no block
  static constexpr Flags kFreed = 8;
  static constexpr Flags kRedZone = 16;  // around a variable, by -fsanitize=address
  static constexpr Flags kSync = 32;     // Something was released to its word.
  static constexpr Flags kFromDevice = 64;
  static constexpr Flags kForbidden = kGap | kFreed | kRedZone;
  static constexpr Flags kAll = 127;

  static constexpr unsigned kPageShift = 12;
  static constexpr std::uint64_t kPageBytes = 1 << kPageShift;

  // Ranges are cut off at `bytes`.
  explicit Shadow(std::uint64_t bytes);
  Shadow(const Shadow&) = delete;
  Shadow& operator=(const Shadow&) = delete;
  ~Shadow() { forget(0, bytes_); }

  // Each is null until something in the page has changed. Eight bytes may be read from anywhere in a page.
  Flags** pages() const { return reinterpret_cast<Flags**>(table_.get()); }
  Flags* page_at(std::uint64_t offset) const { return pages()[offset >> kPageShift]; }
  static bool is_uniform(const Flags* page) { return static_cast<std::uint64_t>(page - uniform_) < sizeof uniform_; }
  Flags at(std::uint64_t offset) const {
    const Flags* page = offset < bytes_ ? page_at(offset) : nullptr;
    return page != nullptr ? page[offset % kPageBytes] : 0;
  }

  void change(std::uint64_t offset, std::uint64_t bytes, Flags cleared, Flags set);
  void fill(std::uint64_t offset, std::uint64_t bytes, Flags flags) { change(offset, bytes, kAll, flags); }
  // As if those whole pages had never been used.
  void forget(std::uint64_t offset, std::uint64_t bytes);
  // The first byte that has any of those flags.
  std::optional<std::uint64_t> find(std::uint64_t offset, std::uint64_t bytes, Flags flags) const;
  // The runs of unwritten bytes, counted from `offset`.
  struct Run {
    std::uint64_t first;
    std::uint64_t bytes;
  };
  std::vector<Run> unwritten_runs(std::uint64_t offset, std::uint64_t bytes) const;

  // The offsets of the pages that are not null, in order.
  const std::vector<std::uint64_t>& used_pages();

 private:
  static Flags* uniform_page(Flags flags);
  void replace(std::uint64_t offset, Flags* page);
  // Calls `visit` with the offset and size of the range's part of each page, until it returns true.
  void for_each_part(std::uint64_t offset, std::uint64_t bytes, const auto& visit) const;

  static inline Flags uniform_[(kAll + 2) * kPageBytes];

  std::uint64_t bytes_;
  LazyPages table_;
  std::vector<std::uint64_t> used_;
};

// Those flags in each byte of a word.
constexpr std::uint64_t in_each_byte(Shadow::Flags flags) { return 0x0101'0101'0101'0101 * flags; }

}  // namespace weir::check
