#include "timing/rams.hpp"

#include "timing/checked_access.hpp"

namespace weir {

Rams::LineReader::LineReader(Rams& rams, std::uint32_t bytes)
    : rams_(&rams), bytes_(bytes), period_(rams.clock_.has_whole_period() ? rams.clock_.time_of(1) : Picos{0}) {
  const Clock& clock = rams.clock_;
  if (rams.mappings_.size() != 1) return;
  const Mapping& mapping = rams.mappings_.front();
  to_offset_ = mapping.offset - mapping.range.first;
  if (const std::optional<Picos> latency = mapping.model->fixed_latency()) {
    is_fixed_ = clock.has_whole_period();
    cycles_.fill(clock.cycles_covering(*latency));
  } else if (auto* dram = dynamic_cast<Rdram*>(mapping.model);
             dram != nullptr && dram->has_pages_for(bytes) && to_offset_ % bytes == 0) {
    dram_ = dram;
    duration_ = dram->duration_of(bytes);
    latencies_ = {dram->latency(false), dram->latency(true)};
    cycles_ = {clock.cycles_covering(latencies_[0]), clock.cycles_covering(latencies_[1])};
  }
}

Cycles Rams::LineReader::ask(std::uint64_t address, Cycles now) const {
  return rams_->access({address, static_cast<std::uint32_t>(bytes_), Kind::read}, now).ready;
}

void Rams::map(iss::AddressRange range, std::uint64_t offset, MemoryModel& model) {
  // A RAM may come in pieces.
  for (Mapping& old : mappings_) {
    if (old.model != &model || old.offset - old.range.first != offset - range.first) continue;
    old.range.include(range);
    old.offset = std::min(old.offset, offset);
    return;
  }
  std::erase_if(mappings_, [&](const Mapping& old) { return old.range.overlaps(range); });
  mappings_.push_back({range, offset, &model});
}

Level::Reply Rams::access(Request request, Cycles now) {
  // The flat page table has no address of its own, and is taken to be in the RAM that the core used first.
  const Mapping* found = &mappings_.back();
  while (found != mappings_.data() && !found->range.contains(request.address)) --found;
  const bool is_write = request.kind == Kind::write || request.kind == Kind::write_back;
  // A prefetcher may run below the start of RAM, and no transfer may wrap around.
  const std::uint64_t offset = (request.address - found->range.first + found->offset) & INT64_MAX;
  const Picos when = clock_.time_of(now);
  const MemoryModel::Transfer transfer = ask_memory(*found->model, offset, request.bytes, is_write, when);
  return {transfer.accepted == when ? now : clock_.cycles_covering(transfer.accepted),
          clock_.cycles_covering(transfer.first_word)};
}

}  // namespace weir
