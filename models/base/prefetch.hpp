#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <vector>

// With thousands of nodes taking turns, nearly all that a turn touches is a miss in the simulating machine's cache, and
// each pointer that it follows waits for the one before. These start the misses together. They never change a result.
namespace weir {

class Component;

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

// The lines that most turns of one part of a node touch. An address that has gone stale does no harm.
class HotLines {
 public:
  // It is called once the first turns have allocated what they need, and again after many more.
  void list_with(std::function<void(HotLines&)> list) { list_ = std::move(list); }

  void add_bytes(const void* start, std::size_t bytes);
  // Asks it, and all the blocks inside it.
  void add_block(const Component& block);

  template <class... T>
  void add(const T&... objects) {
    (add_bytes(&objects, sizeof objects), ...);  // NOLINT(bugprone-sizeof-expression): some are pointers
  }

  // From one member of an object to a later one.
  template <class First, class Last>
  void add_members(const First& first, const Last& last) {
    add_bytes(&first, reinterpret_cast<std::uintptr_t>(&last + 1) - reinterpret_cast<std::uintptr_t>(&first));
  }

  template <class T>
  void add_vector(const std::vector<T>& items) {
    add(items);
    add_bytes(items.data(), std::span(items).size_bytes());
  }

  // What a virtual call reads.
  void add_vtable_pointer(const void* object) { add_bytes(object, sizeof(void*)); }

  void prefetch() {
    if (++turns_ == kFirstListing || turns_ == kSecondListing) list();
    for (const void* line : lines_) prefetch_line(line);
  }

 private:
  static constexpr std::uint64_t kFirstListing = 6;
  static constexpr std::uint64_t kSecondListing = 56;

  void list();

  std::function<void(HotLines&)> list_;
  std::uint64_t turns_ = 0;
  std::vector<const void*> lines_;  // in order
};

}  // namespace weir
