#include "devices/seastar/hypertransport.hpp"

#include <fmt/format.h>

namespace weir::seastar {

HyperTransport::HyperTransport(const sc_module_name& name, const Config& config, Ram& host_memory, Ram& scratch)
    : Device(name, config),
      host_memory_(host_memory),
      to_host_("to_host", child("to_host"), host_memory, *bandwidth_, *latency_,
               std::bind_front(&HyperTransport::landed_at_host, this)),
      to_nic_("to_nic", child("to_nic"), scratch, *bandwidth_, *latency_,
              std::bind_front(&HyperTransport::landed_at_nic, this)) {
  Direction::pair(to_host_, to_nic_);
}

HyperTransport::Window::Window(HyperTransport& link, const std::string& name)
    : loads(link.to_nic_), socket(name.c_str(), [this, &link](Transaction& transaction, sc_core::sc_time& delay) {
        link.transport(loads, transaction, delay);
      }) {
  socket.on_debug([&link](Transaction& transaction) { return link.debug(transaction); });
}

TargetSocket& HyperTransport::add_window(std::function<void()> wake_core) {
  Window& window =
      *windows_.emplace_back(std::make_unique<Window>(*this, fmt::format("scratch_window{}", windows_.size())));
  window.loads.wake = std::move(wake_core);
  return window.socket;
}

Timeline& HyperTransport::timeline_of_part(const std::string& part) {
  return part == "to_nic" ? host_memory_.timeline() : timeline();
}

void HyperTransport::check(std::uint32_t address, std::uint64_t length) const {
  if (length == 0 || (address >= WEIR_RAM_BASE && to_host_.memory().contains(address - WEIR_RAM_BASE, length))) return;
  throw BadCommand{fmt::format("named {} bytes at {:#x}, which are not in host memory", length, address)};
}

// ---- The NIC's side

Picos HyperTransport::write_host(std::uint32_t address, std::span<const std::uint8_t> data, Picos time) {
  check(address, data.size());
  ++nic_writes_;
  nic_loads_.forget();
  to_host_.write(address - WEIR_RAM_BASE, data, time);
  return to_host_.accepts_at(time);
}

const std::vector<std::uint8_t>* HyperTransport::read_host(std::uint32_t address, std::uint32_t length, Picos time) {
  check(address, length);
  const std::vector<std::uint8_t>* answer = nic_loads_.read(address - WEIR_RAM_BASE, length, time);
  if (answer != nullptr) ++nic_reads_;
  return answer;
}

Picos HyperTransport::interrupt_host(std::uint32_t causes, Picos time) {
  ++interrupts_;
  if ((causes & WEIR_SEASTAR_INTERRUPT_RECEIVE) != 0) ++receive_interrupts_;
  to_host_.signal(causes, time);
  return to_host_.accepts_at(time);
}

void HyperTransport::read_list(std::uint32_t address, std::uint32_t length, Picos time, Direction::Reader reader) {
  to_host_.read(address - WEIR_RAM_BASE, length, time, std::move(reader));
}

void HyperTransport::fetch(std::uint32_t address, std::uint32_t length, Direction::Reader reader) {
  io_bytes_ += length;
  read_list(address, length, now(), std::move(reader));
}

Picos HyperTransport::deposit(std::uint32_t address, std::span<const std::uint8_t> data) {
  io_bytes_ += data.size();
  to_host_.write(address - WEIR_RAM_BASE, data, now());
  return to_host_.free_at();
}

void HyperTransport::landed_at_nic(Direction::Kind kind, std::uint32_t value) {
  if (kind == Direction::Kind::read) return ++host_reads_;
  host_writes_ += value;
  on_host_write();
}

// ---- The host's side

void HyperTransport::transport(RemoteReads& loads, Transaction& transaction, sc_core::sc_time& delay) {
  if (refuse_if_not_plain(transaction)) return;
  const std::span<std::uint8_t> data = data_of(transaction);
  const std::uint64_t offset = transaction.get_address();
  if (!to_nic_.memory().contains(offset, data.size()))
    return transaction.set_response_status(tlm::TLM_ADDRESS_ERROR_RESPONSE);
  Access access(transaction, delay);
  const Picos time = access.time();
  if (transaction.is_write()) {
    loads.forget();
    to_nic_.store(offset, data, time);
    access.take(to_nic_.accepts_at(time) - time);
  } else if (transaction.is_read()) {
    const std::vector<std::uint8_t>* answer = loads.read(offset, data.size(), time);
    if (answer == nullptr) return access.block();
    std::ranges::copy(*answer, data.begin());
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

void HyperTransport::landed_at_host(Direction::Kind kind, std::uint32_t value) {
  if (kind != Direction::Kind::signal) return;
  causes_ |= value;
  interrupt.set(causes_ != 0);
}

std::uint32_t HyperTransport::claim() {
  interrupt.set(false);
  return std::exchange(causes_, 0);
}

void HyperTransport::clear() {
  to_host_.clear();
  to_nic_.clear();
  for (const auto& window : windows_) window->loads.forget();
  nic_loads_.forget();
  claim();
}

}  // namespace weir::seastar
