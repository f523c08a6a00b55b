#include "timing/hierarchy.hpp"

#include "iss/refill.hpp"
#include "timing/fifo_tlb.hpp"
#include "timing/set_associative.hpp"

namespace weir {
namespace {

using Shape = SetAssociative::Shape;

std::size_t side_of(iss::AccessKind access) { return access == iss::AccessKind::fetch ? 1 : 0; }

Level::Kind kind_of(iss::AccessKind access) {
  if (access == iss::AccessKind::load || access == iss::AccessKind::fetch) return Level::Kind::read;
  return access == iss::AccessKind::store ? Level::Kind::write : Level::Kind::prefetch;
}

}  // namespace

inline iss::Charge Hierarchy::conclude(iss::AccessKind access, iss::Address address, Level::Reply reply, Cycles now) {
  if (access == iss::AccessKind::fetch) {
    fetch_stall_ += reply.ready - now;
    fetched_.include({address, address});
  }
  if (kind_of(access) == Level::Kind::read) return {reply.ready - now};
  return {reply.accepted - now, reply.ready <= reply.accepted};
}

inline void Hierarchy::drop_replaced(iss::AccessKind access, iss::FastTables& tables) {
  const std::optional<iss::Address> line =
      spreads_[side_of(access)] ? first_levels_[side_of(access)]->take_replaced() : std::nullopt;
  if (line) access == iss::AccessKind::fetch ? tables.code.drop_line(*line) : tables.data.drop_line(*line);
}

template <auto kFirst, bool kHasSecond>
class Hierarchy::Route {
 public:
  // Only cores with larger sets have a window, and its code would slow the others.
  static constexpr bool kMayOverlap = kFirst != Shape::small_pair && kHasSecond;

  explicit Route(iss::MemoryTiming& timing) : self_(static_cast<Hierarchy&>(timing)) {}

  iss::Charge access(iss::AccessKind access, iss::Address address, unsigned /*bytes*/, Cycles now,
                     iss::FastTables& tables) const {
    const Cycles start = kHasSecond && self_.has_flat_table_
                             ? self_.fifo_tlb_->look_up(access, address, iss::kPageShift, now, tables)
                             : now;
    const Rams::LineReader& from_ram = self_.readers_[side_of(access)];
    const auto next = [&](std::uint64_t line, Cycles sent) {
      constexpr Shape kSecond = kFirst == Shape::small_pair ? Shape::pair : kFirst;
      if constexpr (kHasSecond)
        return self_.second_level_->look_up<kSecond>(line, Level::Kind::read, sent, from_ram).ready;
      return from_ram(line, sent);
    };
    const Level::Reply reply =
        self_.first_levels_[side_of(access)]->look_up<kFirst>(address, kind_of(access), start, next);
    if (kFirst == Shape::any) self_.drop_replaced(access, tables);
    return self_.conclude(access, address, reply, now);
  }

  Cycles translate(iss::AccessKind access, iss::Address address, const iss::Walk& walk, Cycles now,
                   iss::FastTables& tables) const {
    if (!kHasSecond || !self_.translates_) return 0;
    self_.fifo_tlb_->follow(walk);
    const Cycles stall = self_.fifo_tlb_->look_up(access, address, walk.page_shift, now, tables) - now;
    if (access == iss::AccessKind::fetch) self_.fetch_stall_ += stall;
    return stall;
  }

  void touch(iss::AccessKind access, iss::Address line) const {
    self_.first_levels_[side_of(access)]->template touch_as<kFirst>(line);
  }

 private:
  Hierarchy& self_;
};

Hierarchy::Hierarchy(Component& core, Clock clock, const AccessCount& fetches, const AccessCount& data_accesses)
    : icache_(core, "icache", "ideal"),
      dcache_(core, "dcache", "ideal"),
      l2_(core, "l2", "none"),
      tlb_(core, "tlb", "none"),
      rams_(clock),
      first_levels_{dynamic_cast<SetAssociative*>(&*dcache_), dynamic_cast<SetAssociative*>(&*icache_)},
      second_level_(dynamic_cast<SetAssociative*>(&*l2_)),
      fifo_tlb_(dynamic_cast<FifoTlb*>(&*tlb_)),
      spreads_{data_rule().spread != 0, fetch_rule().spread != 0} {
  l2_->connect(rams_);
  icache_->connect(l2_->entry(), fetches);
  dcache_->connect(l2_->entry(), data_accesses);

  tlb_->connect(l2_->entry(), fetches, data_accesses);
}

void Hierarchy::map(iss::AddressRange range, std::uint64_t offset, MemoryModel& model) {
  rams_.map(range, offset, model);
  for (std::size_t side = 0; side < readers_.size(); ++side) {
    const SetAssociative* last = second_level_ != nullptr ? second_level_ : first_levels_[side];
    if (last != nullptr) readers_[side] = {rams_, last->line_bytes()};
  }
}

iss::Refills Hierarchy::refills(bool is_paged, bool overlaps) const {
  if (std::ranges::count(first_levels_, nullptr) != 0) return {};
  const auto are_both = [this](Shape shape) {
    return std::ranges::count(first_levels_, shape, &SetAssociative::shape) == 2;
  };
  const bool is_small = are_both(Shape::small_pair);
  if (&l2_->entry() == &rams_ && !translates_ && !overlaps) {
    return is_small ? iss::MemoryUnit::refills_with<Route<Shape::small_pair, false>>(is_paged)
                    : iss::MemoryUnit::refills_with<Route<Shape::any, false>>(is_paged);
  }
  if (second_level_ == nullptr || (fifo_tlb_ == nullptr && translates_)) return {};
  const Shape second = second_level_->shape();
  if (are_both(Shape::eight) && second == Shape::eight)
    return iss::MemoryUnit::refills_with<Route<Shape::eight, true>>(is_paged);
  return is_small && (second == Shape::small_pair || second == Shape::pair) && !overlaps
             ? iss::MemoryUnit::refills_with<Route<Shape::small_pair, true>>(is_paged)
             : iss::MemoryUnit::refills_with<Route<Shape::any, true>>(is_paged);
}

iss::SkipRule Hierarchy::rule_of(const Cache& cache) const {
  iss::SkipRule rule = cache.skip_rule();
  // An aligned access must lie within a line, and the fast tables keep flags in a line's low bits.
  if (rule.line_shift < 3) throw InputError(cache.path() + ": the lines of its skip rule must have 8 bytes or more");
  if (translates_) rule.is_free = false;
  if (dynamic_cast<const SetAssociative*>(&cache) == nullptr) rule.spread = 0;
  return rule;
}

iss::Charge Hierarchy::access(iss::AccessKind access, iss::Address address, unsigned bytes, Cycles now,
                              iss::FastTables& tables) {
  const Cycles start = has_flat_table_ ? ask_tlb(access, address, now, tables) : now;
  const Level::Reply reply =
      ask_level(access == iss::AccessKind::fetch ? *icache_ : *dcache_, {address, bytes, kind_of(access)}, start);
  drop_replaced(access, tables);
  return conclude(access, address, reply, now);
}

Cycles Hierarchy::ask_tlb(iss::AccessKind access, iss::Address address, Cycles now, iss::FastTables& tables) {
  const Cycles ready = ask(*tlb_, &Tlb::translate, access, address, now, tables);
  if (ready < now) reject_early_answer(*tlb_);
  return ready;
}

void Hierarchy::start_paging() {
  has_flat_table_ = false;
  spreads_ = {};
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
  const MemoryModel::Transfer transfer = ask_memory(*uncached_, address, bytes, is_write, rams_.clock().time_of(now));
  return rams_.clock().cycles_covering(is_write ? transfer.accepted : transfer.first_word) - now;
}

void Hierarchy::invalidate_code() {
  const SetAssociative* cache = first_levels_[side_of(iss::AccessKind::fetch)];
  const iss::AddressRange fetched = std::exchange(fetched_, {});
  if (cache == nullptr || cache->prefetches()) return icache_->invalidate(iss::AddressRange::everything());
  if (!fetched.empty()) icache_->invalidate(fetched);
}

void Hierarchy::invalidate(iss::AddressRange range) {
  ask(*dcache_, &Cache::invalidate, range);
  ask(*l2_, &Cache::invalidate, range);
}

}  // namespace weir
