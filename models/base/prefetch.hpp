#pragma once

#include <cstddef>

// With thousands of nodes taking turns, nearly all that a turn touches is a miss in the simulating machine's cache, and
// each pointer that it follows waits for the one before. These start the misses together. They never change a result.
namespace weir {

inline constexpr std::size_t kHostLineBytes = 64;

// Into the second level, since a processor drops those for the first when too many are under way.
[[gnu::always_inline]] inline void prefetch_line(const void* address) {
  __builtin_prefetch(address, 0, 2);
  asm volatile("");  // GCC would take a function that only prefetches to do nothing, and drop its calls.
}

[[gnu::always_inline]] inline void prefetch_between(const void* start, const void* end) {
  const auto* last = static_cast<const char*>(end) - 1;
  for (const auto* at = static_cast<const char*>(start); at < last; at += kHostLineBytes) prefetch_line(at);
  prefetch_line(last);
}

template <class... T>
[[gnu::always_inline]] inline void prefetch(const T&... objects) {
  (prefetch_between(&objects, &objects + 1), ...);
}

}  // namespace weir
