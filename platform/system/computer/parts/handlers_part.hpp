#pragma once

#include "system/computer/handlers/handler_complex.hpp"
#include "system/computer/mtu_param.hpp"

namespace weir {

// A block of a computer that has CPUs for handlers.
class HandlerBlock final : public Device {
 public:
  static inline const std::vector<std::uint8_t> kKinds{WEIR_KIND_INVOKE, WEIR_KIND_PACKET, WEIR_KIND_STREAM,
                                                       WEIR_KIND_STREAM_ASK};

  HandlerBlock(const sc_module_name& name, const Config& config, std::uint32_t most_cpus)
      : Device(name, config), handlers(*this, "kernel", most_cpus) {}

  // As Part::is_stuck().
  std::optional<bool> is_stuck(const Component& waiter) const {
    return waiter.config().parent() == this ? std::optional(!handlers.is_idle_cpu(waiter)) : std::nullopt;
  }

  MtuParam mtu{*this};
  HandlerComplex handlers;
};

}  // namespace weir
