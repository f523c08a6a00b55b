#include "timing/coherence/coherent_cache.hpp"

#include <utility>

#include "base/registry.hpp"
#include "timing/checked_access.hpp"

namespace weir {
namespace {

const Registration<CoherentCache> kCoherentCache{"coherent", "A second level that snoops an SMP's memory bus"};

iss::AddressRange bytes_of_line(std::uint64_t number) {
  return iss::AddressRange::of(number << kLineShift, kLineBytes);
}

}  // namespace

void join_snooping_bus(const Component& cpu, MemoryModel& memory, CoherentCache::Core core) {
  CoherentCache* second_level = nullptr;
  for (Component* block : cpu.children()) {
    if (block->config().name() == "dcache") core.first_level = dynamic_cast<Cache*>(block);
    if (block->config().name() == "l2") second_level = dynamic_cast<CoherentCache*>(block);
  }
  auto* bus = dynamic_cast<SnoopingBus*>(&memory);
  if (bus != nullptr && second_level != nullptr) second_level->join(*bus, core);
}

void CoherentCache::join(SnoopingBus& bus, const Core& core) {
  bus_ = &bus;
  bit_ = bus.join(*this);
  core_ = core;
  buffered_ = dynamic_cast<BufferedCache*>(core.first_level);
  first_line_ = core.ram_base >> kLineShift;
  period_ = static_cast<std::uint64_t>((__uint128_t{kPicosPerSecond} << kFraction) / core.clock.hertz);
  rate_ = static_cast<std::uint64_t>((__uint128_t{core.clock.hertz} << 64) / kPicosPerSecond);
}

Level::Reply CoherentCache::access(Request request, Cycles now) {
  now += *hit_cycles_;
  const std::uint64_t number = request.address >> kLineShift;
  const bool for_write = request.kind == Kind::write || request.kind == Kind::write_back;
  CoherentLine* line = lines_.use(number);
  if (line == nullptr) return {now, miss(number, for_write, now)};
  ++hits_;
  Cycles ready = std::max(now, line->ready);
  if (for_write && std::exchange(line->state, State::modified) == State::shared) {
    const Picos when = time_of(now);
    ready = std::max(ready, now + cycles_covering(bus_->upgrade(bit_, number - first_line_, when) - when));
  }
  return {now, ready};
}

Cycles CoherentCache::miss(std::uint64_t number, bool for_write, Cycles now) {
  ++misses_;
  CoherentLine line{number, 0, for_write ? State::modified : State::exclusive};
  if (bus_ == nullptr) {
    line.ready = ask_level(next(), {number << kLineShift, kLineBytes, Kind::read}, now).ready;
  } else {
    const Picos when = time_of(now);
    const SnoopingBus::Grant grant = bus_->fetch(bit_, number - first_line_, for_write, when);
    line.ready = now + cycles_covering(grant.ready - when);
    if (grant.is_shared) line.state = State::shared;
  }
  evict(lines_.insert(line), now);
  return line.ready;
}

// A write-back delays nobody directly.
void CoherentCache::evict(const CoherentLine& line, Cycles now) {
  if (line.number == CoherentLine::kNone) return;
  const bool is_modified = line.state == State::modified;
  write_backs_ += is_modified ? 1 : 0;
  if (bus_ == nullptr) {
    if (is_modified) ask_level(next(), {line.number << kLineShift, kLineBytes, Kind::write_back}, now);
    return;
  }
  drop_above(line.number);
  bus_->forget(bit_, line.number - first_line_);
  if (is_modified) bus_->write_back(line.number - first_line_, time_of(now));
}

void CoherentCache::drop_above(std::uint64_t number) {
  core_.give_up(bytes_of_line(number), iss::AccessKind::store);
  ask(*core_.first_level, &Cache::invalidate, bytes_of_line(number));
}

void CoherentCache::invalidate(iss::AddressRange range) {
  lines_.for_each_in(range, [this](CoherentLine& line) {
    if (bus_ != nullptr) bus_->forget(bit_, line.number - first_line_);
    lines_.erase(line);
  });
}

bool CoherentCache::share(std::uint64_t line) {
  const std::uint64_t number = first_line_ + line;
  if (std::exchange(lines_.find(number)->state, State::shared) != State::modified) return false;
  core_.give_up(bytes_of_line(number), iss::AccessKind::load);
  if (buffered_ != nullptr) buffered_->share(number << kLineShift);
  return true;
}

bool CoherentCache::surrender(std::uint64_t line) {
  CoherentLine& held = *lines_.find(first_line_ + line);
  const bool was_modified = held.state == State::modified;
  drop_above(held.number);
  lines_.erase(held);
  return was_modified;
}

}  // namespace weir
