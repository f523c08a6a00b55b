#pragma once

#include <bit>
#include <vector>

#include "base/param.hpp"
#include "iss/fast_tables.hpp"
#include "timing/tlb.hpp"

namespace weir {

// A fixed number of pages in order of arrival, with a hash chain for lookup.
class PageQueue {
 public:
  static constexpr iss::Address kNone = ~iss::Address{0};

  struct Entry {
    iss::AddressRange range() const { return iss::AddressRange::of(page << shift, iss::Address{1} << shift); }

    iss::Address page = kNone;  // its number among pages of its size
    unsigned shift = 0;
    std::uint64_t touched = 0;  // A bit for each 64th of the page, so that eviction need not search all of it.
    Entry* next = nullptr;
  };

  explicit PageQueue(size_t size) : entries_(size), chains_(std::bit_ceil(8 * size)), mask_(chains_.size() - 1) {}

  Entry* find(iss::Address page, unsigned shift) {
    Entry* entry = chain_of(page);
    while (entry != nullptr && (entry->page != page || entry->shift != shift)) entry = entry->next;
    return entry;
  }

  Entry& oldest() { return entries_[oldest_]; }

  Entry& replace_oldest(iss::Address page, unsigned shift) {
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

  Entry*& chain_of(iss::Address page) { return chains_[page & mask_]; }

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

  Cycles translate(iss::AccessKind access, iss::Address address, Cycles now, iss::FastTables& tables) override {
    return look_up(access, address, page_shift(), now, tables);
  }

  Cycles look_up(iss::AccessKind access, iss::Address address, unsigned shift, Cycles now, iss::FastTables& tables) {
    PageQueue::Entry* entry = pages_for(access).find(address >> shift, shift);
    if (entry == nullptr) [[unlikely]]
      return refill(access, address, now, tables);
    entry->touched |= part_of(address, shift);
    return now;
  }

  void forget(iss::AddressRange range) override {
    code_pages_.forget(range);
    data_pages_.forget(range);
  }

 private:
  static constexpr unsigned kPartBits = 6;

  static std::uint64_t part_of(iss::Address address, unsigned shift) {
    return std::uint64_t{1} << (address >> (shift - kPartBits)) % 64;
  }
  PageQueue& pages_for(iss::AccessKind access) { return access == iss::AccessKind::fetch ? code_pages_ : data_pages_; }

  [[gnu::noinline]] Cycles refill(iss::AccessKind access, iss::Address address, Cycles now, iss::FastTables& tables) {
    const bool is_fetch = access == iss::AccessKind::fetch;
    PageQueue& pages = pages_for(access);
    const unsigned shift = page_shift();
    ++(is_fetch ? fetch_misses_ : data_misses_);
    is_fetch ? drop_lines(pages.oldest(), tables.code) : drop_lines(pages.oldest(), tables.data);
    pages.replace_oldest(address >> shift, shift).touched = part_of(address, shift);
    return read_entries(address, now + *miss_cycles_);
  }

  static void drop_lines(const PageQueue::Entry& entry, auto& table) {
    for (std::uint64_t parts = entry.touched; parts != 0; parts &= parts - 1) {
      const iss::Address bytes = iss::Address{1} << (entry.shift - kPartBits);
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

}  // namespace weir
