#include "devices/clint/clint.hpp"

#include <cstring>
#include <fmt/format.h>

namespace weir {
namespace {

constexpr std::uint64_t kCompares = 0x4000;
constexpr std::uint64_t kTime = 0xbff8;

}  // namespace

Clint::Port::Port(Clint& clint, Cpu& core)
    : cpu(core),
      socket(fmt::format("{}_port{}", clint.basename(), clint.ports_.size()).c_str(),
             [&clint](Transaction& transaction, sc_core::sc_time& delay) { clint.transport(transaction, delay); }),
      alarm(clint, [this] { cpu.set_interrupt(Cpu::Interrupt::timer, true); }) {}

TargetSocket& Clint::attach(Cpu& cpu) {
  cpu.set_timer([this](Picos time) { return ticks_at(time); });
  update_timer(*ports_.emplace_back(std::make_unique<Port>(*this, cpu)));
  return ports_.back()->socket;
}

void Clint::transport(Transaction& transaction, sc_core::sc_time& delay) {
  if (refuse_if_not_plain(transaction)) return;
  const std::uint64_t offset = transaction.get_address();
  const std::span<std::uint8_t> data = data_of(transaction);
  if ((data.size() != 4 && data.size() != 8) || offset % data.size() != 0) {
    return transaction.set_response_status(tlm::TLM_BURST_ERROR_RESPONSE);
  }
  transaction.set_response_status(tlm::TLM_OK_RESPONSE);
  if (transaction.get_command() == tlm::TLM_IGNORE_COMMAND) return;

  // Moves the addressed bytes of a register, and says whether that changed it.
  const auto exchange = [&](auto& value) {
    auto* bytes = reinterpret_cast<std::uint8_t*>(&value) + offset % sizeof value;
    const std::size_t count = std::min(data.size(), sizeof value);
    transaction.is_write() ? std::memcpy(bytes, data.data(), count) : std::memcpy(data.data(), bytes, count);
    return transaction.is_write();
  };
  if (transaction.is_read()) std::fill(data.begin(), data.end(), 0);  // The registers of absent harts.

  if (offset / 4 < ports_.size()) {
    Port& port = *ports_[offset / 4];
    if (exchange(port.software)) port.cpu.set_interrupt(Cpu::Interrupt::software, (port.software &= 1) != 0);
  } else if ((offset - kCompares) / 8 < ports_.size()) {
    Port& port = *ports_[(offset - kCompares) / 8];
    if (exchange(port.compare)) update_timer(port);
  } else if (offset / 8 == kTime / 8) {
    const std::uint64_t before = ticks_at(now() + from_sc(delay));
    std::uint64_t ticks = before;
    if (!exchange(ticks)) return;
    offset_ += ticks - before;
    for (const auto& port : ports_) update_timer(*port);
  }
}

void Clint::update_timer(Port& port) {
  const std::uint64_t ticks = ticks_at(now());
  const bool due = ticks >= port.compare;
  port.cpu.set_interrupt(Cpu::Interrupt::timer, due);
  // A time that no run can reach is how software turns the timer off.
  if (due || port.compare - ticks > clock_.cycles_in(kNever / 4)) return port.alarm.cancel();
  port.alarm.at(clock_.time_of(port.compare - offset_));
}

}  // namespace weir
