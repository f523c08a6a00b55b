#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <memory>
#include <span>
#include <utility>

#include "base/prefetch.hpp"
#include "kernel/key.hpp"

namespace weir {

class Timer;

// A heap that tells each entry's owner where it is, so that it can be moved or removed.
//
// With thousands of nodes, each timer that it looked at and each level would be a miss in the simulating machine's
// cache. So it keeps copies of the keys, has four children to a parent, and holds its first few entries in itself.
class TimerHeap {
 public:
  using Index = std::uint32_t;
  static constexpr Index kAbsent = UINT32_MAX;

  struct Entry {
    Key key;
    Timer* timer;
    Index* index;

    bool operator<(const Entry& other) const { return key < other.key; }
  };

  TimerHeap() { entries_ = own_.data(); }
  TimerHeap(const TimerHeap&) = delete;
  TimerHeap& operator=(const TimerHeap&) = delete;

  bool empty() const { return size_ == 0; }
  std::size_t size() const { return size_; }
  const Entry& top() const { return entries_[0]; }
  Key first_key() const { return empty() ? kNoKey : top().key; }
  std::span<const Entry> entries() const { return {entries_, size_}; }
  // What comes after the top. There must be two entries.
  const Entry& runner_up() const { return *least_from(1); }

  // Inserts it, or replaces the one that has the same index.
  void place(const Entry& entry) {
    if (*entry.index != kAbsent) return settle(entry, *entry.index);
    if (size_ == capacity_) grow();
    settle(entry, size_++);
  }

  void remove(Index& index) {
    if (index == kAbsent) return;
    if (index != --size_) settle(entries_[size_], index);
    index = kAbsent;
  }

 private:
  static constexpr Index kChildren = 4;
  static constexpr Index kOwnEntries = 3;
  static constexpr Index kCachedEntries = 85;  // The top four levels are used too often to leave the cache.

  const Entry* least_from(Index first) const {
    const Entry* least = entries_ + first;
    for (Index other = first + 1; other < first + kChildren; ++other) {
      const Entry* entry = entries_ + std::min(other, size_ - 1);
      least = *entry < *least ? entry : least;
    }
    return least;
  }

  void settle(Entry moving, Index at) {
    for (; at > 0 && moving < entries_[(at - 1) / kChildren]; at = (at - 1) / kChildren) {
      put(entries_[(at - 1) / kChildren], at);
    }
    for (Index first = kChildren * at + 1; first < size_; first = kChildren * at + 1) {
      if (const Index below = kChildren * first + 1; below > kCachedEntries && below + kChildren * kChildren <= size_)
        prefetch_between(entries_ + below, entries_ + below + kChildren * kChildren);
      const Entry* least = least_from(first);
      if (!(*least < moving)) break;
      put(*least, std::exchange(at, least - entries_));
    }
    put(moving, at);
  }

  void put(const Entry& entry, Index at) {
    entries_[at] = entry;
    *entry.index = at;
  }

  void grow() {
    capacity_ *= 2;
    auto larger = std::make_unique<Entry[]>(capacity_);
    std::copy_n(entries_, size_, larger.get());
    spilled_ = std::move(larger);
    entries_ = spilled_.get();
  }

  Entry* entries_;
  Index size_ = 0;
  Index capacity_ = kOwnEntries;
  std::array<Entry, kOwnEntries> own_{};
  std::unique_ptr<Entry[]> spilled_;
};

}  // namespace weir
