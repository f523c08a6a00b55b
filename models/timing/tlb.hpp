#pragma once

#include "base/component.hpp"
#include "iss/timing.hpp"
#include "timing/level.hpp"

namespace weir {

// A core's instruction and data TLBs, as a cost only. Until the core turns paging on, no address changes, and the TLBs
// charge for a flat table of 4 KiB pages, as the papers' hosts have it.
class Tlb : public Component {
 public:
  static constexpr const char* kKind = "tlb";
  // Where that table's entries appear to be, out of the way of any real memory.
  static constexpr iss::Address kPageTable = iss::Address{1} << 62;

  using Component::Component;

  void connect(Level& page_table, AccessCount fetches, AccessCount data_accesses) {
    page_table_ = &page_table;
    fetches_ = std::move(fetches);
    data_accesses_ = std::move(data_accesses);
  }

  virtual bool is_free() const = 0;
  // Returns when the translation is ready. Hits may be skipped, so evicting a page must drop it from `tables`.
  virtual Cycles translate(iss::AccessKind access, iss::Address address, Cycles now, iss::FastTables& tables) = 0;
  // The core has fenced the pages that have any of these addresses.
  virtual void forget(iss::AddressRange /*range*/) {}

  // How the page of the next translate() was found.
  void follow(const iss::Walk& walk) { walk_ = &walk; }

 protected:
  // For translate(): the size of the address's page, and when its entries in the page table have been read.
  unsigned page_shift() const { return walk_ != nullptr ? walk_->page_shift : iss::kPageShift; }
  Cycles read_entries(iss::Address address, Cycles now) const;
  Level& page_table() const { return *page_table_; }
  std::uint64_t fetches() const { return fetches_ ? fetches_() : 0; }
  std::uint64_t data_accesses() const { return data_accesses_ ? data_accesses_() : 0; }

 private:
  Level* page_table_ = nullptr;
  const iss::Walk* walk_ = nullptr;
  AccessCount fetches_;
  AccessCount data_accesses_;
};

}  // namespace weir
