#pragma once

#include <algorithm>
#include <cstdint>
#include <utility>
#include <vector>

#include "base/time.hpp"

namespace weir {

// What an IndexedHeap keeps inside each item. Equal times come out in the order of `order`.
struct HeapEntry {
  static constexpr std::size_t kAbsent = SIZE_MAX;

  Picos time = kNever;
  std::uint64_t order = 0;
  std::size_t index = kAbsent;
};

// A heap whose items know their place, so that they can be moved or removed. T derives from HeapEntry.
// It keeps copies of their keys, and has four children to a parent: with thousands of nodes, each item that it looked
// at and each level would be a miss in the simulating machine's cache.
template <class T>
class IndexedHeap {
 public:
  bool empty() const { return places_.empty(); }
  T& top() const { return static_cast<T&>(*places_.front().item); }
  Picos earliest() const { return empty() ? kNever : places_.front().time; }

  // Inserts the item, or moves it after its time has changed.
  void place(HeapEntry& item) {
    if (item.index == HeapEntry::kAbsent) {
      item.index = places_.size();
      places_.emplace_back();
    }
    settle({item.time, item.order, &item}, item.index);
  }

  void remove(HeapEntry& item) {
    if (item.index == HeapEntry::kAbsent) return;
    const Place last = places_.back();
    places_.pop_back();
    if (last.item != &item) settle(last, item.index);
    item.index = HeapEntry::kAbsent;
  }

 private:
  static constexpr std::size_t kChildren = 4;

  struct Place {
    Picos time;
    std::uint64_t order;
    HeapEntry* item;

    bool operator<(const Place& other) const { return time != other.time ? time < other.time : order < other.order; }
  };

  void settle(Place moving, std::size_t at) {
    for (; at > 0 && moving < places_[(at - 1) / kChildren]; at = (at - 1) / kChildren) {
      put(places_[(at - 1) / kChildren], at);
    }
    for (std::size_t first = kChildren * at + 1; first < places_.size(); first = kChildren * at + 1) {
      const Place* least =
          std::min_element(&places_[first], places_.data() + std::min(first + kChildren, places_.size()));
      if (!(*least < moving)) break;
      put(*least, std::exchange(at, least - places_.data()));
    }
    put(moving, at);
  }

  void put(const Place& place, std::size_t at) {
    places_[at] = place;
    place.item->index = at;
  }

  std::vector<Place> places_;
};

}  // namespace weir
