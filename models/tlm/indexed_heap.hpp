#pragma once

#include <cstdint>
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

// A binary heap whose items know their place, so that they can be moved or removed. T derives from HeapEntry.
template <class T>
class IndexedHeap {
 public:
  bool empty() const { return items_.empty(); }
  T& top() const { return static_cast<T&>(*items_.front()); }
  Picos earliest() const { return empty() ? kNever : items_.front()->time; }

  // Inserts the item, or moves it after its time has changed.
  void place(HeapEntry& item) {
    if (item.index == HeapEntry::kAbsent) {
      item.index = items_.size();
      items_.push_back(&item);
    }
    std::size_t at = item.index;
    for (; at > 0 && before(item, *items_[(at - 1) / 2]); at = (at - 1) / 2) put(*items_[(at - 1) / 2], at);
    for (std::size_t next = 2 * at + 1; next < items_.size(); at = next, next = 2 * at + 1) {
      if (next + 1 < items_.size() && before(*items_[next + 1], *items_[next])) ++next;
      if (!before(*items_[next], item)) break;
      put(*items_[next], at);
    }
    put(item, at);
  }

  void remove(HeapEntry& item) {
    if (item.index == HeapEntry::kAbsent) return;
    HeapEntry& last = *items_.back();
    items_.pop_back();
    if (&last != &item) {
      put(last, item.index);
      place(last);
    }
    item.index = HeapEntry::kAbsent;
  }

 private:
  static bool before(const HeapEntry& a, const HeapEntry& b) {
    return a.time != b.time ? a.time < b.time : a.order < b.order;
  }

  void put(HeapEntry& item, std::size_t at) {
    items_[at] = &item;
    item.index = at;
  }

  std::vector<HeapEntry*> items_;
};

}  // namespace weir
