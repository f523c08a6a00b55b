#include <deque>
#include <fmt/core.h>

#include "base/registry.hpp"
#include "timing/checked_access.hpp"

namespace weir {
namespace {

// Each region's model sees offsets from the start of that region. The parts of a transfer that crosses a boundary all
// start at once.
class MemoryByRegion final : public MemoryModel {
 public:
  explicit MemoryByRegion(const Config& config) : MemoryModel(config) {
    for (std::uint32_t index = 0; index < *count_; ++index) {
      const Part& added = parts_.emplace_back(*this, index, parts_.empty() ? 0 : parts_.back().end());
      for (const Part& other : parts_) {
        if (&other != &added && other.begin() < added.end() && added.begin() < other.end()) {
          added.offset.reject("this region overlaps " + other.model->path());
        }
      }
    }
  }

  void fit(std::uint64_t bytes) override {
    for (const Part& part : parts_) {
      if (part.end() > bytes) {
        const Param<Bytes>& blamed = part.begin() >= bytes ? part.offset : part.size;
        blamed.reject(fmt::format("the region ends past the memory's {}; offsets count from the start of the memory",
                                  Quantity<Bytes>::format({bytes})));
      }
      part.model->fit(part.size->count);
    }
    rest_->fit(bytes);
  }

  Transfer access(std::uint64_t offset, std::uint64_t bytes, bool is_write, Picos when) override {
    Transfer whole{when, kNever, when};
    for (const std::uint64_t limit = offset + bytes; offset < limit;) {
      const Part* within = nullptr;
      std::uint64_t end = limit;
      for (const Part& part : parts_) {
        if (part.begin() <= offset && offset < part.end()) within = &part;
        if (offset < part.end()) end = std::min(end, within == &part ? part.end() : part.begin());
      }
      const Transfer piece = within != nullptr
                                 ? ask_memory(*within->model, offset - within->begin(), end - offset, is_write, when)
                                 : ask_memory(*rest_, offset, end - offset, is_write, when);
      if (whole.first_word == kNever) whole.first_word = piece.first_word;
      whole.accepted = std::max(whole.accepted, piece.accepted);
      whole.done = std::max(whole.done, piece.done);
      offset = end;
    }
    return whole;
  }

 private:
  // Its range is set beside its model's own parameters.
  struct Part {
    Part(Component& owner, std::uint32_t index, std::uint64_t default_offset)
        : model(owner, fmt::format("region{}", index), "sram"),
          offset(*model, "offset", {default_offset},
                 "Where the region starts in the memory; by default, after the one before", {}, {{0_B, 1024_GiB}}),
          size(*model, "size", 1_MiB, "Size of the region", assumed("room for firmware"), {{1_B, 1024_GiB}}) {}

    std::uint64_t begin() const { return offset->count; }
    std::uint64_t end() const { return begin() + size->count; }

    Slot<MemoryModel> model;
    Param<Bytes> offset;
    Param<Bytes> size;
  };

  Param<std::uint32_t> count_{*this, "regions", 1, "Ranges with models of their own: region0, region1...",
                              {},    {{1, 64}}};
  Slot<MemoryModel> rest_{*this, "rest", "rdram", kPaper};
  std::deque<Part> parts_;
};

const Registration<MemoryByRegion> kMemoryByRegion{"by_region",
                                                   "A model for each of some ranges, and one for the rest"};

}  // namespace
}  // namespace weir
