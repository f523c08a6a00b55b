#include "active/atb.hpp"

#include "base/registry.hpp"

namespace weir {
namespace {

// A block has one possible slot within its run, and a look-up fits in the load's cycle.
class DirectMappedAtb final : public Atb {
 public:
  using Atb::Atb;

  std::optional<Slots> find_free(std::uint32_t count) override {
    std::uint32_t run = 0;
    for (std::uint32_t slot = 0; slot < table_.size(); ++slot) {
      run = table_[slot].reserved ? 0 : run + 1;
      if (run == count) return Slots{slot + 1 - count, count};
    }
    return std::nullopt;
  }

  void set_reserved(Slots slots, bool reserved) override {
    for (std::uint32_t i = 0; i < slots.count; ++i) table_[slots.first + i].reserved = reserved;
  }

  void map(Slots slots, std::uint32_t block, std::uint32_t buffer) override {
    Entry& entry = table_[slot_of(slots, block)];
    entry = {.reserved = entry.reserved, .valid = true, .block = block, .buffer = buffer};
    ++mappings_;
  }

  std::optional<std::uint32_t> translate(Slots slots, std::uint32_t block) const override {
    const Entry& entry = table_[slot_of(slots, block)];
    return entry.valid && entry.block == block ? std::optional(entry.buffer) : std::nullopt;
  }

  void unmap(Slots slots, std::uint32_t block) override { table_[slot_of(slots, block)].valid = false; }

 private:
  struct Entry {
    bool reserved = false;
    bool valid = false;
    std::uint32_t block = 0;
    std::uint32_t buffer = 0;
  };

  static std::uint32_t slot_of(Slots slots, std::uint32_t block) { return slots.first + block % slots.count; }

  std::vector<Entry> table_{entries()};
};

const Registration<DirectMappedAtb> kDirectMappedAtb{"direct_mapped", "One possible slot for each block of a stream"};

}  // namespace
}  // namespace weir
