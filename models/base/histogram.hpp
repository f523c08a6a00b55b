#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <map>

namespace weir {

// Percentiles of any number of values, in little memory. Values below 256 are kept exactly, and the rest within 1%.
class Histogram {
 public:
  void add(std::uint64_t value) {
    const int dropped_bits = std::max(static_cast<int>(std::bit_width(value)) - kKeptBits, 0);
    ++counts_[value | ((std::uint64_t{1} << dropped_bits) - 1)];
    ++count_;
    max_ = std::max(max_, value);
  }

  void merge(const Histogram& other) {
    for (const auto& [top, count] : other.counts_) counts_[top] += count;
    count_ += other.count_;
    max_ = std::max(max_, other.max_);
  }

  std::uint64_t count() const { return count_; }
  std::uint64_t max() const { return max_; }

  // The least value that this share of all are at or below, rounded up to the top of its bucket. 0 if there are none.
  std::uint64_t percentile(double percent) const {
    std::uint64_t seen = 0;
    for (const auto& [top, count] : counts_) {
      seen += count;
      if (static_cast<double>(seen) * 100 >= percent * static_cast<double>(count_)) return std::min(top, max_);
    }
    return max_;
  }

 private:
  static constexpr int kKeptBits = 8;

  std::map<std::uint64_t, std::uint64_t> counts_;  // by the highest value of each bucket
  std::uint64_t count_ = 0;
  std::uint64_t max_ = 0;
};

}  // namespace weir
