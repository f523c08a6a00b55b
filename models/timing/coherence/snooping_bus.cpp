#include "timing/coherence/snooping_bus.hpp"

#include <utility>

#include "base/registry.hpp"

namespace weir {
namespace {

const Registration<SnoopingBus> kSnoopingBus{"snooping_bus", "Banks behind a bus that keeps an SMP's caches coherent"};

}  // namespace

void SnoopingBus::fit(std::uint64_t bytes) {
  lines_ = (bytes + kLineBytes - 1) / kLineBytes;
  holders_.reset(static_cast<std::uint64_t*>(std::calloc(lines_, sizeof holders_[0])));  // committed where touched
  if (!holders_) throw InputError(path() + ": this machine cannot track so large a memory");
}

std::uint64_t SnoopingBus::join(Snooper& cache) {
  if (caches_.size() == kMostCaches) throw std::logic_error(path() + " has too many caches");
  caches_.push_back(&cache);
  return std::uint64_t{1} << (caches_.size() - 1);
}

// Returns when the caches have answered the first of them.
Picos SnoopingBus::send_addresses(Picos when, std::int64_t count) {
  const Picos start = address_wires_.book(when, cycle_ * count).start;
  address_busy_ += (cycle_ * count).count();
  waited_ += (start - when).count();
  return start + answer_time_;
}

Calendar::Booking SnoopingBus::send_data(Picos when, Picos duration) {
  const Calendar::Booking booking = data_wires_.book(when, duration);
  busy_ += duration.count();
  waited_ += (booking.start - when).count();
  return booking;
}

// When the line can go on the bus, or has been written.
Picos SnoopingBus::serve(std::uint64_t line, bool from_cache, Picos when) {
  if (from_cache) {
    ++transfers_;
    return when + *transfer_time_;
  }
  ++bank_accesses_;
  return banks_[static_cast<std::uint32_t>(line) % *bank_count_].book(when, *bank_time_).end;
}

// Only a line's sole holder can have it other than shared. Memory takes a modified line as it goes by.
bool SnoopingBus::share(std::uint64_t line) {
  const std::uint64_t mask = holders(line);
  return std::has_single_bit(mask) && caches_[std::countr_zero(mask)]->share(line);
}

bool SnoopingBus::take_from_others(std::uint64_t cache, std::uint64_t line) {
  bool was_modified = false;
  for (std::uint64_t mask = std::exchange(holders(line), cache) & ~cache; mask != 0; mask &= mask - 1) {
    was_modified |= caches_[std::countr_zero(mask)]->surrender(line);
    ++invalidations_;
  }
  return was_modified;
}

SnoopingBus::Grant SnoopingBus::fetch(std::uint64_t cache, std::uint64_t line, bool for_write, Picos when) {
  const bool from_cache = for_write ? take_from_others(cache, line) : share(line);
  const bool is_shared = (holders(line) |= cache) != cache;
  read_ += kLineBytes;
  return {send_data(serve(line, from_cache, send_addresses(when, 1)), line_time_).start + cycle_, is_shared};
}

Picos SnoopingBus::upgrade(std::uint64_t cache, std::uint64_t line, Picos when) {
  take_from_others(cache, line);
  ++upgrades_;
  return send_addresses(when, 1);
}

void SnoopingBus::write_back(std::uint64_t line, Picos when) {
  serve(line, false, send_data(send_addresses(when, 1), line_time_).end);
  written_ += kLineBytes;
}

// Each line is a transaction of its own, and they follow each other without a pause.
MemoryModel::Transfer SnoopingBus::access(std::uint64_t offset, std::uint64_t bytes, bool is_write, Picos when) {
  const std::uint64_t first = offset >> kLineShift;
  const auto lines = static_cast<std::int64_t>(((offset + bytes - 1) >> kLineShift) - first + 1);
  const Picos answered = send_addresses(when, lines);
  (is_write ? written_ : read_) += bytes;
  if (is_write) {
    const Calendar::Booking data = send_data(answered, data_time(bytes));
    Picos done = data.end;
    for (std::int64_t index = 0; index < lines; ++index) {
      take_from_others(0, first + index);
      done = std::max(done, serve(first + index, false, data.start + (data.end - data.start) * (index + 1) / lines));
    }
    return {data.start, data.start, done};
  }
  Picos first_served = kNever;
  Picos last_served = when;
  for (std::int64_t index = 0; index < lines; ++index) {
    const Picos served = serve(first + index, share(first + index), answered + cycle_ * index);
    first_served = std::min(first_served, served);
    last_served = std::max(last_served, served);
  }
  const Calendar::Booking data = send_data(first_served, data_time(bytes));
  return {answered, data.start + cycle_, std::max(data.end, last_served + std::min(line_time_, data_time(bytes)))};
}

}  // namespace weir
