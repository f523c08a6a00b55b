#pragma once

#include "base/component.hpp"
#include "iss/timing.hpp"
#include "timing/level.hpp"

namespace weir {

// A core's instruction and data TLBs, as a cost only: no address changes.
class Tlb : public Component {
 public:
  static constexpr const char* kKind = "tlb";
  // Where page-table entries appear to be, out of the way of any real memory.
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

 protected:
  Level& page_table() const { return *page_table_; }
  std::uint64_t fetches() const { return fetches_ ? fetches_() : 0; }
  std::uint64_t data_accesses() const { return data_accesses_ ? data_accesses_() : 0; }

 private:
  Level* page_table_ = nullptr;
  AccessCount fetches_;
  AccessCount data_accesses_;
};

}  // namespace weir
