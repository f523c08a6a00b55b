#include "timing/tlb.hpp"

#include <bit>
#include <vector>

#include "base/registry.hpp"
#include "iss/fast_tables.hpp"
#include "timing/checked_access.hpp"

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

// A fixed number of pages in order of arrival, with a hash chain for lookup.
class PageQueue {
 public:
  static constexpr Address kNone = ~Address{0};

  struct Entry {
    iss::AddressRange range() const { return iss::AddressRange::of(page << shift, Address{1} << shift); }

    Address page = kNone;  // its number among pages of its size
    unsigned shift = 0;
    std::uint64_t touched = 0;  // A bit for each 64th of the page, so that eviction need not search all of it.
    Entry* next = nullptr;
  };

  explicit PageQueue(size_t size) : entries_(size), chains_(std::bit_ceil(8 * size)), mask_(chains_.size() - 1) {}

  Entry* find(Address page, unsigned shift) {
    Entry* entry = chain_of(page);
    while (entry != nullptr && (entry->page != page || entry->shift != shift)) entry = entry->next;
    return entry;
  }

  Entry& oldest() { return entries_[oldest_]; }

  Entry& replace_oldest(Address page, unsigned shift) {
    Entry& entry = oldest();
    oldest_ = oldest_ + 1 == entries_.size() ? 0 : oldest_ + 1;
    remove(entry);
    entry = {page, shift, 0, chain_of(page)};
    chain_of(page) = &entry;
    return entry;
  }

  void forget(iss::AddressRange range) {
    for (Entry& entry : entries_) {
      if (entry.page != kNone && entry.range().overlaps(range)) remove(entry);
    }
  }

 private:
  void remove(Entry& entry) {
    if (entry.page == kNone) return;
    Entry** link = &chain_of(entry.page);
    while (*link != &entry) link = &(*link)->next;
    *link = entry.next;
    entry = {};
  }

  Entry*& chain_of(Address page) { return chains_[page & mask_]; }

  std::vector<Entry> entries_;
  std::vector<Entry*> chains_;
  size_t mask_;
  size_t oldest_ = 0;
};

// Fully associative, with pages of any size replaced in order of arrival.
class FifoTlb final : public Tlb {
 public:
  using Tlb::Tlb;

  bool is_free() const override { return false; }

  Cycles translate(iss::AccessKind access, Address address, Cycles now, iss::FastTables& tables) override {
    const bool is_fetch = access == iss::AccessKind::fetch;
    PageQueue& pages = is_fetch ? code_pages_ : data_pages_;
    const unsigned shift = page_shift();
    PageQueue::Entry* entry = pages.find(address >> shift, shift);
    if (entry == nullptr) {
      ++(is_fetch ? fetch_misses_ : data_misses_);
      is_fetch ? drop_lines(pages.oldest(), tables.code) : drop_lines(pages.oldest(), tables.data);
      entry = &pages.replace_oldest(address >> shift, shift);
      now = read_entries(address, now + *miss_cycles_);
    }
    entry->touched |= std::uint64_t{1} << (address >> (shift - kPartBits)) % 64;
    return now;
  }

  void forget(iss::AddressRange range) override {
    code_pages_.forget(range);
    data_pages_.forget(range);
  }

 private:
  static constexpr unsigned kPartBits = 6;

  static void drop_lines(const PageQueue::Entry& entry, auto& table) {
    for (std::uint64_t parts = entry.touched; parts != 0; parts &= parts - 1) {
      const Address bytes = Address{1} << (entry.shift - kPartBits);
      table.drop(iss::AddressRange::of(entry.range().first + std::countr_zero(parts) * bytes, bytes));
    }
  }

  Param<std::uint32_t> entries_{*this, "entries", 64, "Pages in each of the two TLBs", kPaper, {{1, 65536}}};
  Param<std::uint32_t> miss_cycles_{*this,
                                    "miss_cycles",
                                    20,
                                    "Cycles to refill an entry, besides reading the page table",
                                    assumed("a short software refill, as on MIPS"),
                                    {{0, 100000}}};

  Counter fetch_hits_{*this, "fetch_hits", "Instructions whose page was mapped",
                      [this] { return hits_among(fetches(), fetch_misses_.value()); }};
  Counter fetch_misses_{*this, "fetch_misses", "Refills of the instruction TLB"};
  Counter data_hits_{*this, "data_hits", "Loads and stores whose page was mapped",
                     [this] { return hits_among(data_accesses(), data_misses_.value()); }};
  Counter data_misses_{*this, "data_misses", "Refills of the data TLB"};

  PageQueue code_pages_{*entries_};
  PageQueue data_pages_{*entries_};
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
