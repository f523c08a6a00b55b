#include "devices/virt/plic.hpp"

#include <cstring>

namespace weir {
namespace {

constexpr std::uint64_t kPending = 0x1000;
constexpr std::uint64_t kEnables = 0x2000;
constexpr std::uint64_t kEnableStride = 0x80;
constexpr std::uint64_t kControls = 0x200000;
constexpr std::uint64_t kControlStride = 0x1000;
constexpr std::uint64_t kThreshold = 0;
constexpr std::uint64_t kClaim = 4;
constexpr std::uint32_t kHighestPriority = 7;

std::uint32_t word_of(const std::bitset<Plic::kSources>& bits, std::uint64_t offset) {
  return (bits >> offset * 8 & std::bitset<Plic::kSources>(UINT32_MAX)).to_ulong();
}

}  // namespace

void Plic::set_source(unsigned source, bool level) {
  levels_[source] = level;
  update();
}

void Plic::transport(Transaction& transaction) {
  if (refuse_if_not_plain(transaction)) return;
  const std::uint64_t offset = transaction.get_address();
  std::uint32_t value = 0;
  if (transaction.get_data_length() != sizeof value || offset % sizeof value != 0)
    return transaction.set_response_status(tlm::TLM_BURST_ERROR_RESPONSE);
  transaction.set_response_status(tlm::TLM_OK_RESPONSE);
  if (transaction.is_write()) {
    std::memcpy(&value, transaction.get_data_ptr(), sizeof value);
    write(offset, value);
  } else if (transaction.is_read()) {
    value = read(offset);
    std::memcpy(transaction.get_data_ptr(), &value, sizeof value);
  }
  update();
}

Plic::Context* Plic::context_at(std::uint64_t offset) {
  const std::uint64_t index =
      offset >= kControls ? (offset - kControls) / kControlStride : (offset - kEnables) / kEnableStride;
  return index < contexts_.size() ? &contexts_[index] : nullptr;
}

std::uint32_t Plic::read(std::uint64_t offset) {
  if (offset < kPending) return offset / 4 < kSources ? priorities_[offset / 4] : 0;
  if (offset < kEnables) return word_of(pending_, offset - kPending);
  const Context* context = context_at(offset);
  if (context == nullptr) return 0;
  if (offset < kControls) return word_of(context->enabled, offset % kEnableStride);
  if (offset % kControlStride == kThreshold) return context->threshold;
  // The threshold holds back the request, but not a claim.
  const unsigned source = offset % kControlStride == kClaim ? most_urgent(*context, 0) : 0;
  if (source == 0) return 0;
  pending_.reset(source);
  claimed_.set(source);
  ++claims_;
  return source;
}

void Plic::write(std::uint64_t offset, std::uint32_t value) {
  if (offset != 0 && offset / 4 < kSources) priorities_[offset / 4] = value & kHighestPriority;
  Context* context = context_at(offset);
  if (context == nullptr) return;
  if (offset < kControls) {
    const std::uint64_t first = offset % kEnableStride * 8;
    context->enabled = ((context->enabled & ~(Sources(UINT32_MAX) << first)) | Sources(value) << first).reset(0);
  } else if (offset % kControlStride == kThreshold) {
    context->threshold = value & kHighestPriority;
  } else if (offset % kControlStride == kClaim && value < kSources && context->enabled[value]) {
    claimed_.reset(value);
  }
}

// Of equal priorities, the lowest number wins.
unsigned Plic::most_urgent(const Context& context, std::uint32_t above) const {
  const Sources waiting = pending_ & context.enabled;
  unsigned best = 0;
  for (unsigned source = 1; waiting.any() && source < kSources; ++source) {
    if (!waiting[source] || priorities_[source] <= above) continue;
    best = source;
    above = priorities_[source];
  }
  return best;
}

// A request stays pending until it is claimed, even if its source has gone quiet.
void Plic::update() {
  pending_ |= levels_ & ~claimed_;
  for (Context& context : contexts_) context.request.set(most_urgent(context, context.threshold) != 0);
}

}  // namespace weir
