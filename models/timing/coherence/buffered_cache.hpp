#pragma once

#include "timing/cache.hpp"
#include "timing/coherence/lines.hpp"

namespace weir {

// A first level with a coalescing write buffer. The first store to a line takes an entry until the next level owns the
// line, and the core stalls only if no entry is free. Later stores merge with it for as long as the line stays here
// and no other cache reads it. A load of a line that a store is still fetching waits for it.
class BufferedCache final : public Cache {
 public:
  using Cache::Cache;

  Reply access(Request request, Cycles now) override;
  iss::SkipRule skip_rule() const override {
    return {.line_shift = kLineShift, .sets = static_cast<unsigned>(lines_.sets()), .keeps_second = lines_.ways() > 1};
  }
  void touch(iss::Address line) override { lines_.use(line >> kLineShift); }
  Cycles misaligned_cycles() const override { return 1; }
  void invalidate(iss::AddressRange range) override {
    lines_.for_each_in(range, [this](CoherentLine& line) { lines_.erase(line); });
  }

  // Another cache has read the line, so the next store must ask for it again.
  void share(iss::Address address) {
    if (CoherentLine* line = lines_.find(address >> kLineShift)) line->state = CoherentLine::State::shared;
  }

 private:
  Reply buffer(std::uint64_t number, Kind kind, Cycles now);

  CoherentShape shape_{*this, 32_KiB, 2};
  TagStore<CoherentLine> lines_{shape_.size, shape_.ways, kLineBytes};
  Param<std::uint32_t> entries_{
      *this, "write_buffer", 8, "Lines that the write buffer holds", assumed("usual in 2002"), {{1, 64}}};
  std::vector<Cycles> drained_ = std::vector<Cycles>(*entries_);  // when each entry is free
  std::uint32_t oldest_ = 0;
  std::uint64_t seen_ = 0;

  Counter hits_{*this, "hits", "Accesses that found their line",
                [this] { return hits_among(accesses_or(seen_), misses_.value()); }};
  Counter misses_{*this, "misses", "Accesses that had to fetch their line"};
  Counter buffered_{*this, "buffered", "Stores and prefetches that took an entry of the write buffer"};
  Counter full_{*this, "buffer_full_cycles", "Waiting for an entry"};
};

}  // namespace weir
