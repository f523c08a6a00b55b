#include "timing/rdram.hpp"

#include "base/registry.hpp"

namespace weir {
namespace {

const Registration<Rdram> kRdram{"rdram", "Open pages in banks, behind one channel of limited bandwidth"};

}  // namespace

Rdram::Rdram(const Config& config) : MemoryModel(config) {
  if (!std::has_single_bit(page_->count)) page_.reject("it must be a power of two");
  if (!std::has_single_bit(*banks_)) banks_.reject("it must be a power of two");
}

MemoryModel::Transfer Rdram::access(std::uint64_t offset, std::uint64_t bytes, bool is_write, Picos when) {
  const Picos first_word = latency(open(offset));
  for (std::uint64_t done = page_->count - (offset & (page_->count - 1)); done < bytes; done += page_->count)
    open(offset + done);
  const Calendar::Booking booking = transfer(bytes, is_write, duration_of(bytes), when);
  return {booking.start, booking.start + first_word, booking.end + first_word};
}

Picos Rdram::duration_of(std::uint64_t bytes) const {
  return Picos{static_cast<std::int64_t>((__uint128_t{bytes} * picos_per_mib_ + (1 << 20) - 1) >> 20)};
}

}  // namespace weir
