#pragma once

#include <cstdint>
#include <cstdio>
#include <map>
#include <memory>
#include <span>
#include <vector>

namespace weir {

// The pages that a guest has written to a file. The latest stay in memory, and the rest go to a nameless temporary
// file, so that a long output takes no more memory than a short one.
class Overlay {
 public:
  static constexpr std::uint64_t kPageBytes = 16 << 10;

  // The page at a multiple of kPageBytes, to be changed until the next call. Throws an InputError.
  struct Opened {
    std::span<std::uint8_t> bytes;
    bool is_new;
  };
  Opened open(std::uint64_t page_offset);

  // Replaces those of `bytes` that lie in written pages.
  void apply(std::uint64_t offset, std::span<std::uint8_t> bytes) const;

 private:
  struct Page {
    std::vector<std::uint8_t> held;  // empty once it has been put away
    long stored_at = -1;
  };

  void put_away(Page& page);
  void fetch(const Page& page, std::uint64_t from, std::span<std::uint8_t> bytes) const;

  std::map<std::uint64_t, Page> pages_;
  std::vector<std::uint64_t> held_;  // oldest first
  std::shared_ptr<std::FILE> store_;
  long store_bytes_ = 0;
};

}  // namespace weir
