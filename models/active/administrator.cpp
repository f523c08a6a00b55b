#include "active/administrator.hpp"

#include <algorithm>

#include "base/registry.hpp"

namespace weir {
namespace {

// A bit for each buffer and a priority encoder, which answers within the cycle.
class LowestFree final : public BufferAdministrator {
 public:
  using BufferAdministrator::BufferAdministrator;

  void reset(std::uint32_t buffers) override {
    taken_.assign(buffers, 0);
    unreserved_ = buffers;
  }

  std::uint32_t unreserved() const override { return unreserved_; }
  void reserve(std::uint32_t count) override { unreserved_ -= count; }
  void unreserve(std::uint32_t count) override { unreserved_ += count; }

  std::uint32_t allocate() override {
    const std::size_t buffer = std::find(taken_.begin(), taken_.end(), 0) - taken_.begin();
    taken_.at(buffer) = 1;
    ++allocations_;
    return buffer;
  }

  void release(std::uint32_t buffer) override { taken_[buffer] = 0; }

 private:
  std::vector<std::uint8_t> taken_;
  std::uint32_t unreserved_ = 0;
  Counter allocations_{*this, "allocations", "Buffers handed out"};
};

const Registration<LowestFree> kLowestFree{"lowest_free", "Hands out the free buffer with the lowest number"};

}  // namespace
}  // namespace weir
