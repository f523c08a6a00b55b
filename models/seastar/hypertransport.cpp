#include "seastar/hypertransport.hpp"

#include <fmt/format.h>

namespace weir::seastar {

HyperTransport::HyperTransport(const sc_module_name& name, const Config& config, Ram& host_memory, Ram& scratch)
    : Device(name, config),
      scratch_window("scratch_window",
                     [this](Transaction& transaction, sc_core::sc_time& delay) { transport(transaction, delay); }),
      to_host_("to_host", child("to_host"), host_memory, *bandwidth_, *latency_,
               [this](std::uint32_t causes) { raise(causes); }),
      to_nic_("to_nic", child("to_nic"), scratch, *bandwidth_, *latency_, [this](std::uint32_t) { on_host_write(); }) {
  scratch_window.on_debug([this](Transaction& transaction) { return debug(transaction); });
}

void HyperTransport::check(std::uint32_t address, std::uint64_t length) const {
  if (length == 0 || (address >= WEIR_RAM_BASE && to_host_.memory().contains(address - WEIR_RAM_BASE, length))) return;
  throw BadCommand{fmt::format("named {} bytes at {:#x}, which are not in host memory", length, address)};
}

// ---- The NIC's side

Picos HyperTransport::write_host(std::uint32_t address, std::span<const std::uint8_t> data, Picos time) {
  check(address, data.size());
  ++nic_writes_;
  to_host_.write(address - WEIR_RAM_BASE, data, time);
  return to_host_.accepts_at(time);
}

Picos HyperTransport::read_host(std::uint32_t address, std::span<std::uint8_t> data, Picos time) {
  check(address, data.size());
  ++nic_reads_;
  const Picos asked = to_host_.arrival_of(time);
  const Picos answered = data.empty() ? asked : to_host_.read(address - WEIR_RAM_BASE, data, asked);
  return to_nic_.occupy(data.size(), time) - time + answered + latency();
}

Picos HyperTransport::interrupt_host(std::uint32_t causes, Picos time) {
  ++interrupts_;
  if ((causes & WEIR_SEASTAR_INTERRUPT_RECEIVE) != 0) ++receive_interrupts_;
  to_host_.signal(causes, time);
  return to_host_.accepts_at(time);
}

Picos HyperTransport::fetch(std::uint32_t address, std::span<std::uint8_t> data) {
  const Picos present = now();
  io_bytes_ += data.size();
  const Picos done = to_host_.read(address - WEIR_RAM_BASE, data, present);
  return std::max(to_nic_.occupy(data.size(), present), done - latency());
}

Picos HyperTransport::deposit(std::uint32_t address, std::span<const std::uint8_t> data) {
  const Picos present = now();
  io_bytes_ += data.size();
  to_host_.write(address - WEIR_RAM_BASE, data, present);
  return to_host_.arrival_of(present) - latency();
}

void HyperTransport::peek(std::uint32_t address, std::span<std::uint8_t> data) {
  to_host_.read(address - WEIR_RAM_BASE, data, now());
}

// ---- The host's side

void HyperTransport::transport(Transaction& transaction, sc_core::sc_time& delay) {
  if (refuse_if_not_plain(transaction)) return;
  const std::span<std::uint8_t> data = data_of(transaction);
  const std::uint64_t offset = transaction.get_address();
  if (!to_nic_.memory().contains(offset, data.size()))
    return transaction.set_response_status(tlm::TLM_ADDRESS_ERROR_RESPONSE);
  Access access(transaction, delay);
  const Picos time = access.time();
  if (transaction.is_write()) {
    ++host_writes_;
    to_nic_.store(offset, data, time);
    access.take(to_nic_.accepts_at(time) - time);
  } else if (transaction.is_read()) {
    ++host_reads_;
    const Picos answered = to_nic_.read(offset, data, to_nic_.arrival_of(time));
    access.take(to_host_.occupy(data.size(), time) - time + answered + latency() - time);
  }
}

unsigned HyperTransport::debug(Transaction& transaction) {
  Ram& scratch = to_nic_.memory();
  const std::span<std::uint8_t> data = data_of(transaction);
  const std::uint64_t offset = transaction.get_address();
  if (!scratch.contains(offset, data.size())) return 0;
  if (transaction.is_read()) std::ranges::copy(scratch.peek(offset, data.size()), data.begin());
  if (transaction.is_write()) scratch.load(offset, data);
  return data.size();
}

void HyperTransport::raise(std::uint32_t causes) {
  causes_ |= causes;
  interrupt.set(causes_ != 0);
}

std::uint32_t HyperTransport::claim() {
  interrupt.set(false);
  return std::exchange(causes_, 0);
}

void HyperTransport::clear() {
  to_host_.clear();
  to_nic_.clear();
  claim();
}

}  // namespace weir::seastar
