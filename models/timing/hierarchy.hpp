#pragma once

#include "base/registry.hpp"
#include "timing/cache.hpp"
#include "timing/checked_access.hpp"
#include "timing/rams.hpp"
#include "timing/tlb.hpp"

namespace weir {

class FifoTlb;
class SetAssociative;

// A core's TLBs and caches, and its way to each RAM. A fetch or load waits for its first word; a store or prefetch
// waits only until its miss has been accepted.
class Hierarchy final : public iss::MemoryTiming {
 public:
  // The slots become blocks of `core`.
  Hierarchy(Component& core, Clock clock, const AccessCount& fetches, const AccessCount& data_accesses);

  void seed(std::uint64_t seed) {
    for (Cache* cache : {&*icache_, &*dcache_, &*l2_}) cache->seed(seed);
  }

  // `offset` is where the range starts within the RAM.
  void map(iss::AddressRange range, std::uint64_t offset, MemoryModel& model);
  // The RAM that holds the core's contended regions.
  void map_uncached(MemoryModel& model) { uncached_ = &model; }

  iss::SkipRule fetch_rule() const override { return rule_of(*icache_); }
  iss::SkipRule data_rule() const override { return rule_of(*dcache_); }
  iss::Charge access(iss::AccessKind access, iss::Address address, unsigned bytes, Cycles now,
                     iss::FastTables& tables) override;
  iss::Refills refills(bool is_paged, bool overlaps) const override;
  void start_paging() override;
  Cycles translate(iss::AccessKind access, iss::Address address, const iss::Walk& walk, Cycles now,
                   iss::FastTables& tables) override;
  void forget_pages(iss::AddressRange range) override { ask(*tlb_, &Tlb::forget, range); }
  Cycles access_uncached(iss::AccessKind access, iss::Address address, unsigned bytes, Cycles now) override;
  void touch(iss::AccessKind access, iss::Address line) override {
    (access == iss::AccessKind::fetch ? icache_ : dcache_)->touch(line);
  }
  Cycles misaligned_cycles() const override { return dcache_->misaligned_cycles(); }
  void invalidate(iss::AddressRange range) override;
  void invalidate_code() override;

 private:
  // A core with small caches misses every few instructions. So for the usual sets of built-in models, all of a miss is
  // one function, and not a call for each level.
  template <auto kFirst, bool kHasSecond>
  class Route;

  iss::Charge conclude(iss::AccessKind access, iss::Address address, Level::Reply reply, Cycles now);
  void drop_replaced(iss::AccessKind access, iss::FastTables& tables);
  Cycles ask_tlb(iss::AccessKind access, iss::Address address, Cycles now, iss::FastTables& tables);
  iss::SkipRule rule_of(const Cache& cache) const;

  Slot<Cache> icache_;
  Slot<Cache> dcache_;
  Slot<Cache> l2_;
  Slot<Tlb> tlb_;
  const bool translates_ = !tlb_->is_free();
  bool has_flat_table_ = translates_;  // until the core pages
  iss::AddressRange fetched_;          // Spans the code since the last fence.i.
  Rams rams_;
  // Null for any other model. The first two are for data and for code.
  std::array<SetAssociative*, 2> first_levels_;
  SetAssociative* second_level_;
  FifoTlb* fifo_tlb_;
  std::array<Rams::LineReader, 2> readers_;  // for the last level of each
  std::array<bool, 2> spreads_;              // SkipRule::spread
  MemoryModel* uncached_ = nullptr;
  Counter fetch_stall_{*icache_, "stall_cycles", "The part of the core's cache_stall_cycles that was for instructions"};
};

}  // namespace weir
