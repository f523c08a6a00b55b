#pragma once

#include <algorithm>
#include <functional>

#include "base/random.hpp"
#include "storage/file.hpp"

namespace weir {

// Data of any size in constant memory: each block is made from its index when it is read.
class GeneratedSource final : public ByteSource {
 public:
  // The last block may be shorter.
  using Fill = std::function<void(std::uint64_t index, std::span<std::uint8_t> block)>;

  GeneratedSource(std::uint64_t size, std::uint64_t block_bytes, Fill fill)
      : size_(size), block_bytes_(block_bytes), fill_(std::move(fill)) {}

  std::uint64_t size() const override { return size_; }

  void read(std::uint64_t offset, std::span<std::uint8_t> bytes) const override {
    while (!bytes.empty()) {
      const std::uint64_t index = offset / block_bytes_;
      if (index != held_) {
        block_.resize(std::min(block_bytes_, size_ - index * block_bytes_));
        fill_(held_ = index, block_);
      }
      const std::size_t count = std::min(bytes.size(), block_.size() - offset % block_bytes_);
      std::copy_n(block_.data() + offset % block_bytes_, count, bytes.begin());
      bytes = bytes.subspan(count);
      offset += count;
    }
  }

 private:
  std::uint64_t size_;
  std::uint64_t block_bytes_;
  Fill fill_;
  mutable std::uint64_t held_ = UINT64_MAX;
  mutable std::vector<std::uint8_t> block_;
};

inline std::shared_ptr<ByteSource> random_source(std::uint64_t size, std::uint64_t block_bytes, std::uint64_t seed) {
  return std::make_shared<GeneratedSource>(size, block_bytes, [seed](std::uint64_t index, auto block) {
    Random random(seed, index);
    for (std::uint8_t& byte : block) byte = static_cast<std::uint8_t>(random.next());
  });
}

}  // namespace weir
