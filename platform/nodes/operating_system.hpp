#pragma once

#include <weir/abi/services.h>

#include "base/param.hpp"
#include "tlm/registers.hpp"

namespace weir {

// The host runs no operating system. Its share of a disk request is charged as a constant, as in the paper.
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
    return page.socket;
  }

 private:
  Param<Picos> request_time_{*this, "request_time", 30us, "Fixed cost of a disk request", kPaper, {{0ns, 1s}}};
  Param<Picos> time_per_kib_{*this, "time_per_kib", 270ns, "Cost of each KiB of it", kPaper, {{0ns, 1ms}}};
  Counter requests_{*this, "requests", "Disk requests whose data is in host memory"};
  Counter charged_{*this, "charged_ps", "Time charged for them"};
  std::vector<std::unique_ptr<Registers>> pages_;
};

}  // namespace weir
