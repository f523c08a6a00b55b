#include "timing/hierarchy.hpp"

#include "timing/rdram.hpp"
#include "timing/set_associative.hpp"

namespace weir {
namespace {

Level::Kind kind_of(iss::AccessKind access) {
  if (access == iss::AccessKind::load) return Level::Kind::read;
  return access == iss::AccessKind::store ? Level::Kind::write : Level::Kind::prefetch;
}

iss::Charge charge_for(iss::AccessKind access, Level::Reply reply, Cycles now) {
  if (access == iss::AccessKind::load) return {reply.ready - now};
  return {reply.accepted - now, reply.ready <= reply.accepted};
}

}  // namespace

Hierarchy::Hierarchy(Component& core, Clock clock, const AccessCount& fetches, const AccessCount& data_accesses)
    : icache_(core, "icache", "ideal"),
      dcache_(core, "dcache", "ideal"),
      l2_(core, "l2", "none"),
      tlb_(core, "tlb", "none"),
      rams_(clock) {
  l2_->connect(rams_);
  icache_->connect(l2_->entry(), fetches);
  dcache_->connect(l2_->entry(), data_accesses);

  tlb_->connect(l2_->entry(), fetches, data_accesses);
}

void Hierarchy::map(iss::AddressRange range, std::uint64_t offset, MemoryModel& model) {
  std::erase_if(rams_.mappings, [&](const Rams::Mapping& old) { return old.range.overlaps(range); });
  rams_.mappings.push_back({range, offset, &model});

  auto* cache = dynamic_cast<SetAssociative*>(&*dcache_);
  auto* dram = dynamic_cast<Rdram*>(&model);
  const bool is_short = cache != nullptr && cache->has_two_sorted_ways() && dram != nullptr && !translates_ &&
                        &l2_->entry() == &rams_ && rams_.mappings.size() == 1;
  short_way_ = is_short ? ShortWay{cache, dram, offset - range.first} : ShortWay{};
}

iss::SkipRule Hierarchy::rule_of(const Cache& cache) const {
  iss::SkipRule rule = cache.skip_rule();
  // An aligned access must lie within a line, and the fast tables keep flags in a line's low bits.
  if (rule.line_shift < 3) throw InputError(cache.path() + ": the lines of its skip rule must have 8 bytes or more");
  if (translates_) rule.is_free = false;
  return rule;
}

iss::Charge Hierarchy::access(iss::AccessKind access, iss::Address address, unsigned bytes, Cycles now,
                              iss::FastTables& tables) {
  if (short_way_.cache == nullptr || access == iss::AccessKind::fetch)
    return access_by_levels(access, address, bytes, now, tables);
  const auto read_line = [this](Level::Request line, Cycles sent) {
    const Clock& clock = rams_.clock;
    const std::uint64_t offset = line.address + short_way_.to_offset;
    const Picos ready = short_way_.dram->access(offset, line.bytes, false, clock.time_of(sent)).first_word;
    return Level::Reply{sent, clock.cycles_covering(ready)};
  };
  return charge_for(access, short_way_.cache->access_two_ways(address, kind_of(access), now, read_line), now);
}

iss::Charge Hierarchy::access_by_levels(iss::AccessKind access, iss::Address address, unsigned bytes, Cycles now,
                                        iss::FastTables& tables) {
  const Cycles start = has_flat_table_ ? ask_tlb(access, address, now, tables) : now;
  if (access != iss::AccessKind::fetch)
    return charge_for(access, ask_level(*dcache_, {address, bytes, kind_of(access)}, start), now);
  const Cycles stall = ask_level(*icache_, {address, bytes, Level::Kind::read}, start).ready - now;
  fetch_stall_ += stall;
  return {stall};
}

Cycles Hierarchy::ask_tlb(iss::AccessKind access, iss::Address address, Cycles now, iss::FastTables& tables) {
  const Cycles ready = ask(*tlb_, &Tlb::translate, access, address, now, tables);
  if (ready < now) reject_early_answer(*tlb_);
  return ready;
}

void Hierarchy::start_paging() {
  has_flat_table_ = false;
  forget_pages(iss::AddressRange::everything());
}

Cycles Hierarchy::translate(iss::AccessKind access, iss::Address address, const iss::Walk& walk, Cycles now,
                            iss::FastTables& tables) {
  if (!translates_) return 0;
  tlb_->follow(walk);
  const Cycles stall = ask_tlb(access, address, now, tables) - now;
  if (access == iss::AccessKind::fetch) fetch_stall_ += stall;
  return stall;
}

Cycles Hierarchy::access_uncached(iss::AccessKind access, iss::Address address, unsigned bytes, Cycles now) {
  const bool is_write = access == iss::AccessKind::store;
  const MemoryModel::Transfer transfer = ask_memory(*uncached_, address, bytes, is_write, rams_.clock.time_of(now));
  return rams_.clock.cycles_covering(is_write ? transfer.accepted : transfer.first_word) - now;
}

void Hierarchy::invalidate(iss::AddressRange range) {
  ask(*dcache_, &Cache::invalidate, range);
  ask(*l2_, &Cache::invalidate, range);
}

Level::Reply Hierarchy::Rams::access(Request request, Cycles now) {
  // The flat page table has no address of its own, and is taken to be in the RAM that the core used first.
  const Mapping* found = &mappings.back();
  while (found != mappings.data() && !found->range.contains(request.address)) --found;
  const bool is_write = request.kind == Kind::write || request.kind == Kind::write_back;
  const Picos when = clock.time_of(now);
  const MemoryModel::Transfer transfer =
      ask_memory(*found->model, request.address - found->range.first + found->offset, request.bytes, is_write, when);
  return {transfer.accepted == when ? now : clock.cycles_covering(transfer.accepted),
          clock.cycles_covering(transfer.first_word)};
}

}  // namespace weir
