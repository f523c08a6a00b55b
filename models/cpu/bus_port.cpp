#include "cpu/bus_port.hpp"

namespace weir {
namespace {

tlm::tlm_command command_for(iss::AccessKind access) {
  return access == iss::AccessKind::store ? tlm::TLM_WRITE_COMMAND : tlm::TLM_READ_COMMAND;
}

iss::Permissions permissions_of(const tlm::tlm_dmi& dmi) {
  using enum iss::AccessKind;
  return (dmi.is_read_allowed() ? permission(load) | permission(fetch) : 0) |
         (dmi.is_write_allowed() ? permission(store) : 0);
}

}  // namespace

BusPort::BusPort(InitiatorSocket& socket, Hierarchy& hierarchy, Clock clock)
    : socket_(socket), hierarchy_(hierarchy), clock_(clock) {
  transaction_.set_extension(core_access_);
  dmi_request_.set_extension(ram_grant_);
}

BusPort::Reply BusPort::transport(iss::AccessKind access, iss::Address address, std::span<std::byte> data,
                                  Picos delay) {
  prepare(transaction_, command_for(access), address, data.data(), data.size());
  core_access_->reset();
  sc_core::sc_time annotated = to_sc(delay);
  socket_->b_transport(transaction_, annotated);

  iss::Completion completion = transaction_.is_response_ok() ? iss::Completion::done : iss::Completion::fault;
  const bool needs_thread = core_access_->answer == CoreAccess::Answer::needs_thread;
  if (needs_thread || core_access_->answer == CoreAccess::Answer::early) completion = iss::Completion::early;
  if (core_access_->answer == CoreAccess::Answer::blocked) completion = iss::Completion::blocked;
  if (core_access_->answer == CoreAccess::Answer::refused) completion = iss::Completion::refused;
  return {completion, from_sc(annotated), core_access_->buffer_stall, needs_thread,
          completion == iss::Completion::done && transaction_.is_dmi_allowed()};
}

bool BusPort::debug(tlm::tlm_command command, iss::Address address, std::span<std::uint8_t> data) {
  Transaction transaction;
  while (!data.empty()) {
    prepare(transaction, command, address, data.data(), std::min<std::size_t>(data.size(), 1 << 30));
    const unsigned moved = socket_->transport_dbg(transaction);
    if (moved == 0) return false;
    address += moved;
    data = data.subspan(moved);
  }
  return true;
}

std::optional<iss::Region> BusPort::find_region(iss::Address address, iss::AccessKind access, bool offered) {
  const auto covers = [address](iss::AddressRange range) { return range.contains(address); };
  // No transaction ever carries a fetch, so none would bring an offer.
  if (!offered && access != iss::AccessKind::fetch && std::any_of(denied_.begin(), denied_.end(), covers)) return {};

  prepare(dmi_request_, command_for(access), address, nullptr, 0);
  ram_grant_->hook = nullptr;
  ram_grant_->timing = nullptr;
  ram_grant_->is_revoked_on_change = false;
  tlm::tlm_dmi dmi;
  const bool granted = socket_->get_direct_mem_ptr(dmi_request_, dmi);
  const iss::AddressRange range{dmi.get_start_address(), dmi.get_end_address()};
  if (!granted || !covers(range)) {
    constexpr std::size_t kMostDenials = 16;
    if (std::any_of(denied_.begin(), denied_.end(), covers)) return {};
    if (denied_.size() == kMostDenials) denied_.erase(denied_.begin());
    denied_.push_back(range);
    return {};
  }

  iss::Region region{range, reinterpret_cast<std::uintptr_t>(dmi.get_dmi_ptr()) - range.first, permissions_of(dmi),
                     ram_grant_->hook};
  region.is_volatile = !ram_grant_->is_revoked_on_change;
  if (region.ram != nullptr) {
    hierarchy_.map(range, ram_grant_->offset, *ram_grant_->timing);
  } else if (ram_grant_->timing != nullptr) {
    region.is_contended = true;
    hierarchy_.map_uncached(*ram_grant_->timing);
  } else {
    region.read_cycles = beyond_first_cycle(dmi.get_read_latency());
    region.write_cycles = beyond_first_cycle(dmi.get_write_latency());
  }
  return region;
}

Cycles BusPort::beyond_first_cycle(const sc_core::sc_time& latency) const {
  return std::max<Cycles>(clock_.cycles_covering(from_sc(latency)), 1) - 1;
}

}  // namespace weir
