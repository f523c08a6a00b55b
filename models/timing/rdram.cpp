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

void Rdram::prepare_for(std::uint64_t offset, std::uint64_t bytes) {
  for (std::uint64_t page = (offset >> page_shift_) + 1; page << page_shift_ < offset + bytes; ++page) open(page);
  last_bytes_ = bytes;
  duration_ = Picos{static_cast<std::int64_t>((__uint128_t{bytes} * picos_per_mib_ + (1 << 20) - 1) >> 20)};
}

}  // namespace weir
