#include "bus/bus.hpp"

#include <fmt/format.h>

#include "base/error.hpp"

namespace weir {
Bus::Bus(const std::string& name)
    : in((name + "_in").c_str(),
         [this](Transaction& transaction, sc_core::sc_time& delay) { transport(transaction, delay); }),
      name_(name) {
  in.on_debug([this](Transaction& transaction) { return debug(transaction); });
  in.on_dmi([this](Transaction& transaction, tlm::tlm_dmi& grant) { return dmi(transaction, grant); });
}

bool Bus::is_free(std::uint64_t base, std::uint64_t size) const {
  return std::none_of(regions_.begin(), regions_.end() - mapped_under_, [&](const Region& other) {
    return base <= other.base + other.last_offset && other.base <= base + (size - 1);
  });
}

void Bus::map(std::uint64_t base, std::uint64_t size, AnyTargetSocket& target) {
  if (!is_free(base, size)) throw InputError(fmt::format("{}: the region at {:#x} overlaps another", in.name(), base));
  regions_.insert(regions_.end() - mapped_under_, connect(base, size, target));
}

void Bus::map_over(std::uint64_t base, std::uint64_t size, AnyTargetSocket& target) {
  regions_.insert(regions_.begin(), connect(base, size, target));
}

void Bus::map_under(std::uint64_t base, std::uint64_t size, AnyTargetSocket& target) {
  regions_.push_back(connect(base, size, target));
  ++mapped_under_;
}

Bus::Region Bus::connect(std::uint64_t base, std::uint64_t size, AnyTargetSocket& target) {
  const std::uint64_t last_offset = size - 1;
  auto out = std::make_unique<InitiatorSocket>(fmt::format("{}_out{}", name_, regions_.size()).c_str());
  out->bind(target);
  out->on_invalidate([this, base, last_offset](std::uint64_t first, std::uint64_t last) {
    if (first <= last_offset) in->invalidate_direct_mem_ptr(base + first, base + std::min(last, last_offset));
  });
  return {base, last_offset, std::move(out)};
}

const Bus::Region* Bus::find(std::uint64_t address) const {
  for (const Region& region : regions_) {
    if (address - region.base <= region.last_offset) return &region;
  }
  return nullptr;
}

void Bus::transport(Transaction& transaction, sc_core::sc_time& delay) {
  const std::uint64_t address = transaction.get_address();
  const Region* region = find(address);
  if (region == nullptr || transaction.get_data_length() - 1 > region->last_offset - (address - region->base)) {
    return transaction.set_response_status(tlm::TLM_ADDRESS_ERROR_RESPONSE);
  }
  transaction.set_address(address - region->base);
  (*region->out)->b_transport(transaction, delay);
}

unsigned Bus::debug(Transaction& transaction) {
  const std::uint64_t address = transaction.get_address();
  const unsigned length = transaction.get_data_length();
  const Region* region = find(address);
  if (region == nullptr || length == 0) return 0;
  // An interconnect may not shorten a transaction, so the part that is in this region gets one of its own.
  const std::uint64_t offset = address - region->base;
  Transaction part;
  prepare(part, transaction.get_command(), offset, transaction.get_data_ptr(),
          std::min<std::uint64_t>(length - 1, region->last_offset - offset) + 1);
  return (*region->out)->transport_dbg(part);
}

bool Bus::dmi(Transaction& transaction, tlm::tlm_dmi& grant) {
  const std::uint64_t address = transaction.get_address();
  const Region* region = find(address);
  if (region == nullptr) {
    grant.set_start_address(address);
    grant.set_end_address(address);
    return false;
  }
  transaction.set_address(address - region->base);
  const bool granted = (*region->out)->get_direct_mem_ptr(transaction, grant);
  grant.set_start_address(region->base + grant.get_start_address());
  grant.set_end_address(region->base + std::min<std::uint64_t>(grant.get_end_address(), region->last_offset));
  return granted;
}

}  // namespace weir
