#pragma once

#include <cstdint>
#include <utility>
#include <vector>

namespace weir {

// A queue that takes no memory until it is used, and allocates only when it is fuller than it has ever been.
template <class T>
class Ring {
 public:
  bool empty() const { return size_ == 0; }
  std::uint32_t size() const { return size_; }
  T& operator[](std::uint32_t index) { return slots_[(first_ + index) & mask_]; }
  const T& operator[](std::uint32_t index) const { return slots_[(first_ + index) & mask_]; }
  T& front() { return slots_[first_]; }
  const T& front() const { return slots_[first_]; }
  const T& back() const { return (*this)[size_ - 1]; }
  T& back() { return (*this)[size_ - 1]; }

  // The new element still holds what last used its slot.
  T& extend() {
    if (size_ == mask_ + 1) grow();
    return (*this)[size_++];
  }
  T& push(const T& value) { return extend() = value; }
  T& push(T&& value) { return extend() = std::move(value); }

  // The element stays valid until the next is added.
  void pop() { first_ = --size_ == 0 ? 0 : (first_ + 1) & mask_; }
  void clear() { first_ = size_ = 0; }

 private:
  void grow() {
    std::vector<T> larger(slots_.empty() ? 2 : 2 * slots_.size());
    for (std::uint32_t i = 0; i < size_; ++i) larger[i] = std::move((*this)[i]);
    slots_ = std::move(larger);
    first_ = 0;
    mask_ = slots_.size() - 1;
  }

  std::vector<T> slots_;
  std::uint32_t first_ = 0;
  std::uint32_t size_ = 0;
  std::uint32_t mask_ = UINT32_MAX;  // one less than the capacity
};

}  // namespace weir
