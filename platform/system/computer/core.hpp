#pragma once

#include "bus/bus.hpp"
#include "devices/clint/clint.hpp"
#include "system/computer/guest_services.hpp"

namespace weir {

// A CPU with its view of the address space, which starts with the memory and the CLINT.
class Core {
 public:
  Core(const Config& config, std::uint32_t index, Ram& ram, std::uint64_t ram_base, Clint& clint, bool has_services);

  // A new input of its external interrupt, which is raised while any input is.
  std::function<void(bool)> add_interrupt_input() {
    return [this, was_raised = false](bool level) mutable {
      raised_inputs_ += static_cast<int>(level) - static_cast<int>(std::exchange(was_raised, level));
      cpu->set_interrupt(Cpu::Interrupt::external, raised_inputs_ != 0);
    };
  }

  std::unique_ptr<Cpu> cpu;
  Bus bus;
  std::optional<GuestServices> services;

 private:
  int raised_inputs_ = 0;
};

}  // namespace weir
