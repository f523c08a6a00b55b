#include "devices/clint/clint.hpp"

#include <cstring>
#include <fmt/format.h>

namespace weir {
namespace {

constexpr std::uint64_t kCompares = 0x4000;
constexpr std::uint64_t kTime = 0xbff8;

}  // namespace

Clint::Alarm::Alarm(Clint& clint, Cpu& core, Cpu::Interrupt raised, std::uint64_t at)
    : cpu(core), interrupt(raised), compare(at), timer(clint, [this] { cpu.set_interrupt(interrupt, true); }) {}

// The machine's interrupt is pending from reset, as on QEMU.
Clint::Port::Port(Clint& owner, Cpu& core)
    : clint(owner),
      socket(fmt::format("{}_port{}", clint.basename(), clint.ports_.size()).c_str(),
             [this](Transaction& transaction, sc_core::sc_time& delay) { clint.transport(transaction, delay); }),
      machine(clint, core, Cpu::Interrupt::timer, 0) {
  if (core.isa().has(iss::kSupervisor))
    supervisor = std::make_unique<Alarm>(clint, core, Cpu::Interrupt::supervisor_timer, UINT64_MAX);
}

void Clint::Port::set_supervisor_alarm(std::uint64_t ticks) {
  supervisor->compare = ticks;
  clint.update(*supervisor);
}

TargetSocket& Clint::attach(Cpu& cpu) {
  Port& port = *ports_.emplace_back(std::make_unique<Port>(*this, cpu));
  cpu.set_timer(port);
  update(port.machine);
  return port.socket;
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
    if (exchange(port.software)) port.machine.cpu.set_interrupt(Cpu::Interrupt::software, (port.software &= 1) != 0);
  } else if ((offset - kCompares) / 8 < ports_.size()) {
    Port& port = *ports_[(offset - kCompares) / 8];
    if (exchange(port.machine.compare)) update(port.machine);
  } else if (offset / 8 == kTime / 8) {
    const std::uint64_t before = ticks_at(now() + from_sc(delay));
    std::uint64_t ticks = before;
    if (!exchange(ticks)) return;
    offset_ += ticks - before;
    for (const auto& port : ports_) {
      update(port->machine);
      if (port->supervisor) update(*port->supervisor);
    }
  }
}

void Clint::update(Alarm& alarm) {
  const std::uint64_t ticks = ticks_at(now());
  const bool due = ticks >= alarm.compare;
  alarm.cpu.set_interrupt(alarm.interrupt, due);
  // A time that no run can reach is how software turns the timer off.
  if (due || alarm.compare - ticks > clock_.cycles_in(kNever / 4)) return alarm.timer.cancel();
  alarm.timer.at(clock_.time_of(alarm.compare - offset_));
}

}  // namespace weir
