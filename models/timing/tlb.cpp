#include "timing/tlb.hpp"

#include "base/registry.hpp"
#include "timing/checked_access.hpp"
#include "timing/fifo_tlb.hpp"

namespace weir {
namespace {

using iss::Address;

class NoTlb final : public Tlb {
 public:
  using Tlb::Tlb;

  bool is_free() const override { return true; }
  Cycles translate(iss::AccessKind /*access*/, Address /*address*/, Cycles now, iss::FastTables& /*tables*/) override {
    return now;
  }
};

const Registration<NoTlb> kNoTlb{"none", "Translation costs nothing"};
const Registration<FifoTlb> kFifoTlb{"fifo", "Fully associative instruction and data TLBs, replaced in FIFO order"};

}  // namespace

// Each level is read through the second-level cache.
Cycles Tlb::read_entries(Address address, Cycles now) const {
  const auto read = [&](Address entry, unsigned bytes) {
    now = ask_level(page_table(), {entry, bytes, Level::Kind::read}, now).ready;
  };
  if (walk_ == nullptr) read(kPageTable + 8 * (address >> iss::kPageShift), 8);
  for (unsigned level = 0; walk_ != nullptr && level < walk_->levels; ++level)
    read(walk_->entries[level], walk_->entry_bytes);
  return now;
}

}  // namespace weir
