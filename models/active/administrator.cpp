#include "active/administrator.hpp"

#include <algorithm>

#include "base/registry.hpp"

namespace weir {
namespace {

// A count for each buffer and a priority encoder, which answers within the cycle.
class LowestFree final : public BufferAdministrator {
 public:
  using BufferAdministrator::BufferAdministrator;

  void reset(std::uint32_t buffers) override {
    references_.assign(buffers, 0);
    unreserved_ = buffers;
  }

  std::uint32_t unreserved() const override { return unreserved_; }
  void reserve(std::uint32_t count) override { unreserved_ -= count; }
  void unreserve(std::uint32_t count) override { unreserved_ += count; }

  std::uint32_t allocate() override {
    const std::size_t buffer = std::find(references_.begin(), references_.end(), 0) - references_.begin();
    references_.at(buffer) = 1;
    ++allocations_;
    return buffer;
  }

  void retain(std::uint32_t buffer) override { ++references_[buffer]; }
  bool release(std::uint32_t buffer) override { return --references_[buffer] == 0; }
  std::uint32_t references(std::uint32_t buffer) const override { return references_[buffer]; }

 private:
  std::vector<std::uint16_t> references_;
  std::uint32_t unreserved_ = 0;
};

const Registration<LowestFree> kLowestFree{"lowest_free", "Hands out the free buffer with the lowest number"};

}  // namespace
}  // namespace weir
