// The devices of QEMU's virt machine, at its addresses.
#include <cstring>
#include <unistd.h>

#include "devices/virt/plic.hpp"
#include "devices/virt/uart.hpp"
#include "system/computer/computer.hpp"

namespace weir {
namespace {

class VirtPart final : public Part, private Uart::Terminal {
 public:
  VirtPart(Computer& computer, VirtGuest& guest) : computer_(computer), guest_(guest) {
    using namespace virt;
    for (Core& core : computer.processors().cores()) {
      plic_->add_context().connect(core.add_interrupt_input());
      plic_->add_context().connect(core.cpu->interrupt_input(Cpu::Interrupt::supervisor_external));
      map(core, kFinisherBase, kFinisherBytes, [this, &core](Transaction& access) { finish(access, *core.cpu); });
      map(core, kPlicBase, Plic::kSize, [this](Transaction& access) { plic_->transport(access); });
      map(core, kUartBase, Uart::kSize, [this](Transaction& access) { uart_->transport(access); });
    }
    uart_->interrupt.connect([this](bool level) { plic_->set_source(kUartSource, level); });
    if (computer.loader().linux_boot() != nullptr) uart_->hold_input_without_interrupt();
    guest.type_on_console = [this](std::uint8_t character) { uart_->interject(character); };
    guest.adapter_interrupt.connect([this](bool level) { plic_->set_source(kAdapterSource, level); });
  }

 private:
  void map(Core& core, std::uint64_t base, std::uint64_t bytes, std::function<void(Transaction&)> serve) {
    TargetSocket& socket = sockets_.emplace_back(
        ("virt" + std::to_string(sockets_.size())).c_str(),
        [serve = std::move(serve)](Transaction& transaction, sc_core::sc_time&) { serve(transaction); });
    core.bus.map_under(base, bytes, socket);
  }

  // The low half of the word says how the program ends, and the high half gives a failure its code.
  void finish(Transaction& transaction, const Cpu& cpu) {
    transaction.set_response_status(tlm::TLM_OK_RESPONSE);
    const std::span<std::uint8_t> data = data_of(transaction);
    if (transaction.is_read()) std::ranges::fill(data, 0);
    if (!transaction.is_write() || transaction.get_address() != 0) return;
    std::array<std::uint16_t, 2> halves{};
    std::memcpy(halves.data(), data.data(), std::min(data.size(), sizeof halves));
    if (halves[0] == virt::pass) guest_.power_off(0, cpu);
    if (halves[0] == virt::fail) guest_.power_off(halves[1] % 256 != 0 ? halves[1] % 256 : 1, cpu);
    if (halves[0] == virt::reset) guest_.reset(cpu);
  }

  void print(char character) override { guest_.print(character); }
  // While all harts sleep, simulated time would otherwise race to its end as the user thinks.
  bool has_input(Picos patience) override {
    if (guest_.keyboard() == nullptr) return false;
    const auto works = [](const Core& core) { return core.cpu->is_running(); };
    const bool waits = patience != 0ns && std::ranges::none_of(computer_.processors().cores(), works);
    return guest_.keyboard()->has_input(STDOUT_FILENO, waits ? static_cast<int>(patience / 1ms) : 0);
  }
  bool input_has_ended() const override { return guest_.keyboard() == nullptr || guest_.keyboard()->input_has_ended(); }
  std::uint8_t take_input() override { return guest_.keyboard()->read(STDOUT_FILENO); }

  Computer& computer_;
  VirtGuest& guest_;
  std::unique_ptr<Plic> plic_ = make<Plic>(computer_.child("plic"));
  std::unique_ptr<Uart> uart_ = make<Uart>(computer_.child("uart"), static_cast<Uart::Terminal&>(*this));
  std::deque<TargetSocket> sockets_;
};

}  // namespace

std::unique_ptr<Part> make_virt(Computer& computer) {
  if (computer.loader().runs_process()) return std::make_unique<Part>();  // It could reach none of them.
  VirtGuest* guest = computer.loader().virt_guest();
  if (guest == nullptr) computer.parts().reject("'virt' needs runs=bare or runs=linux");
  return std::make_unique<VirtPart>(computer, *guest);
}

}  // namespace weir
