#include "smp/snooping_bus.hpp"

#include "base/registry.hpp"

namespace weir {
namespace {

const Registration<SnoopingBus> kSnoopingBus{"snooping_bus", "Banks behind a bus that keeps an SMP's caches coherent"};

}  // namespace

void SnoopingBus::fit(std::uint64_t bytes) {
  lines_ = (bytes + kLineBytes - 1) / kLineBytes;
  holders_.reset(static_cast<std::uint16_t*>(std::calloc(lines_, sizeof holders_[0])));  // committed where touched
  if (!holders_) throw InputError(path() + ": this machine cannot track so large a memory");
}

std::uint16_t SnoopingBus::join(Snooper& cache) {
  if (caches_.size() == kMostCaches) throw std::logic_error(path() + " has too many caches");
  caches_.push_back(&cache);
  return 1U << (caches_.size() - 1);
}

Calendar::Booking SnoopingBus::occupy(Picos when, Picos duration) {
  const Calendar::Booking booking = bus_.book(when, duration);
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
  const std::uint16_t mask = holders(line);
  return std::has_single_bit(mask) && caches_[std::countr_zero(mask)]->share(line);
}

bool SnoopingBus::take_from_others(std::uint16_t cache, std::uint64_t line) {
  bool was_modified = false;
  for (unsigned mask = std::exchange(holders(line), cache) & ~cache; mask != 0; mask &= mask - 1) {
    was_modified |= caches_[std::countr_zero(mask)]->surrender(line);
    ++invalidations_;
  }
  return was_modified;
}

SnoopingBus::Grant SnoopingBus::fetch(std::uint16_t cache, std::uint64_t line, bool for_write, Picos when) {
  const bool from_cache = for_write ? take_from_others(cache, line) : share(line);
  const bool is_shared = (holders(line) |= cache) != cache;
  const Calendar::Booking booking = occupy(when, cycle_ + line_time_);
  read_ += kLineBytes;
  return {std::max(serve(line, from_cache, booking.start + answer_time_), booking.end - line_time_) + cycle_,
          is_shared};
}

Picos SnoopingBus::upgrade(std::uint16_t cache, std::uint64_t line, Picos when) {
  take_from_others(cache, line);
  ++upgrades_;
  return occupy(when, cycle_).start + answer_time_;
}

void SnoopingBus::write_back(std::uint64_t line, Picos when) {
  serve(line, false, occupy(when, cycle_ + line_time_).end);
  written_ += kLineBytes;
}

// Each line is a transaction of its own, and they follow each other without a pause.
MemoryModel::Transfer SnoopingBus::access(std::uint64_t offset, std::uint64_t bytes, bool is_write, Picos when) {
  const std::uint64_t first = offset >> kLineShift;
  const auto lines = static_cast<std::int64_t>(((offset + bytes - 1) >> kLineShift) - first + 1);
  const Calendar::Booking booking = occupy(when, cycle_ * lines + data_time(bytes));
  const Picos pace = (booking.end - booking.start) / lines;
  const Picos last_data = std::min(line_time_, data_time(bytes));
  Transfer transfer{booking.start, kNever, booking.end};
  for (std::int64_t index = 0; index < lines; ++index) {
    const std::uint64_t line = first + index;
    if (is_write) take_from_others(0, line);
    const Picos served = serve(line, !is_write && share(line), booking.start + pace * index + answer_time_);
    transfer.first_word = std::min(transfer.first_word, served + cycle_);
    transfer.done = std::max(transfer.done, served + last_data);
  }
  (is_write ? written_ : read_) += bytes;
  return transfer;
}

}  // namespace weir
