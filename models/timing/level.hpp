#pragma once

#include <cstdint>
#include <functional>

#include "base/time.hpp"

namespace weir {

// A cache or the memory behind it, as the level above sees it. Times are the core's cycles.
class Level {
 public:
  enum class Kind : std::uint8_t { read, write, prefetch, write_back };

  struct Request {
    std::uint64_t address;
    std::uint32_t bytes;
    Kind kind;
  };

  struct Reply {
    Cycles accepted;  // When a requester that does not need the data can go on.
    Cycles ready;     // When the first word is there.
  };

  virtual ~Level() = default;
  virtual Reply access(Request request, Cycles now) = 0;
};

// Hits on the fast path reach no model, so a model that counts hits takes its misses from the core's total.
using AccessCount = std::function<std::uint64_t()>;

constexpr std::uint64_t hits_among(std::uint64_t accesses, std::uint64_t misses) {
  return accesses > misses ? accesses - misses : 0;  // A fetch can miss and then not retire.
}

}  // namespace weir
