#pragma once

#include <weir/abi/services.h>

#include "base/param.hpp"
#include "bus/registers.hpp"

namespace weir {

// What an operating system costs beyond the instructions that Weir runs. Each is a constant, as in the papers.
class OperatingSystem final : public Component {
 public:
  using Component::Component;

  TargetSocket& add_port() {
    Registers& page = *pages_.emplace_back(std::make_unique<Registers>(sc_core::sc_gen_unique_name("os")));
    page.on_write(WEIR_OS_DISK_REQUEST, [this](std::uint32_t bytes, Access& access) {
      const Picos cost = *request_time_ + *time_per_kib_ * bytes / 1024;
      access.take(cost);
      charged_ += cost.count();
      ++requests_;
    });
    page.on_write(WEIR_OS_SYSTEM_CALL, [this](std::uint32_t, Access& access) { take_system_call(access); });
    page.on_write(WEIR_OS_INTERRUPT, [this](std::uint32_t, Access& access) { take_interrupt(access); });
    return page.socket;
  }

  void take_system_call(Access& access) {
    ++system_calls_;
    access.take(*system_call_time_);
  }

  void take_interrupt(Access& access) {
    ++interrupts_;
    access.take(*interrupt_time_);
  }

 private:
  Param<Picos> request_time_{*this, "request_time", 30us, "Fixed cost of a disk request", kPaper, {{0ns, 1s}}};
  Param<Picos> time_per_kib_{*this, "time_per_kib", 270ns, "Cost of each KiB of it", kPaper, {{0ns, 1ms}}};
  // clang-format off
  Param<Picos> interrupt_time_{*this, "interrupt_time", 1625ns, "Fixed cost of an interrupt, in the lightweight kernel",
                               measured("Red Storm's latency rises by 3.05 us from 16 to 32 bytes"), {{0ns, 1ms}}};
  Param<Picos> system_call_time_{*this, "system_call_time", 65ns, "Fixed cost of a system call there", kPaper, {{0ns, 1ms}}};
  // clang-format on
  Counter interrupts_{*this, "interrupts", "Interrupts that it took"};
  Counter system_calls_{*this, "system_calls", "System calls"};
  Counter requests_{*this, "requests", "Disk requests whose data is in host memory"};
  Counter charged_{*this, "charged_ps", "Time charged for them"};
  std::vector<std::unique_ptr<Registers>> pages_;
};

}  // namespace weir
