#include "timing/coherence/buffered_cache.hpp"

#include "base/registry.hpp"
#include "timing/checked_access.hpp"

namespace weir {
namespace {

const Registration<BufferedCache> kBufferedCache{"write_buffered", "A first level with a coalescing write buffer"};

}  // namespace

Level::Reply BufferedCache::access(Request request, Cycles now) {
  if (request.kind == Kind::write_back) return ask_level(next(), request, now);
  ++seen_;
  const std::uint64_t number = request.address >> kLineShift;
  const CoherentLine* line = lines_.use(number);
  if (line != nullptr && (request.kind != Kind::write || line->state == CoherentLine::State::modified))
    return {now, std::max(now, line->ready)};
  if (request.kind != Kind::read) return buffer(number, request.kind, now);
  ++misses_;
  const Cycles ready = ask_level(next(), {number << kLineShift, kLineBytes, Kind::read}, now).ready;
  lines_.insert({number, ready});
  return {now, ready};
}

// Entries retire in order, so the oldest is the one to wait for.
Level::Reply BufferedCache::buffer(std::uint64_t number, Kind kind, Cycles now) {
  Cycles& drained = drained_[oldest_];
  oldest_ = oldest_ + 1 == *entries_ ? 0 : oldest_ + 1;
  const Cycles sent = std::max(now, drained);
  drained = ask_level(next(), {number << kLineShift, kLineBytes, kind}, sent).ready;
  ++buffered_;
  full_ += sent - now;
  const auto state = kind == Kind::write ? CoherentLine::State::modified : CoherentLine::State::shared;
  if (CoherentLine* line = lines_.find(number)) {
    line->state = state;
    return {sent, std::max(sent, line->ready)};
  }
  misses_ += kind == Kind::write ? 1 : 0;
  lines_.insert({number, drained, state});
  return {sent, drained};
}

}  // namespace weir
