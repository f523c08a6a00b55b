#pragma once

#include <cstddef>

// With thousands of nodes taking turns, nearly all that a turn touches is a miss in the simulating machine's cache, and
// each pointer that it follows waits for the one before. These start the misses early, and together.
namespace weir {

inline constexpr std::size_t kHostLineBytes = 64;

[[gnu::always_inline]] inline void prefetch(const void* start, std::size_t bytes) {
  const auto* first = static_cast<const char*>(start);
  for (std::size_t at = 0; at < bytes; at += kHostLineBytes) __builtin_prefetch(first + at);
  __builtin_prefetch(first + bytes - 1);
}

template <class T>
[[gnu::always_inline]] inline void prefetch(const T& object) {
  prefetch(&object, sizeof object);
}

// From one member of an object to a later one.
template <class First, class Last>
[[gnu::always_inline]] inline void prefetch_members(const First& first, const Last& last) {
  prefetch(&first, reinterpret_cast<const char*>(&last + 1) - reinterpret_cast<const char*>(&first));
}

}  // namespace weir
