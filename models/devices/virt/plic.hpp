#pragma once

#include <array>
#include <bitset>
#include <deque>

#include "bus/sockets.hpp"
#include "kernel/device.hpp"

namespace weir {

// The platform-level interrupt controller, for level-triggered sources. A context is one mode of one hart.
class Plic final : public Device {
 public:
  static constexpr std::uint64_t kSize = 0x600000;
  static constexpr unsigned kSources = 96;  // with 0, which stands for none

  Plic(const sc_module_name& name, const Config& config) : Device(name, config) {}

  // The request of the next context, counting from 0.
  Wire& add_context() { return contexts_.emplace_back().request; }
  void set_source(unsigned source, bool level);
  void transport(Transaction& transaction);

 private:
  using Sources = std::bitset<kSources>;

  struct Context {
    Sources enabled;
    std::uint32_t threshold = 0;
    Wire request;
  };

  std::uint32_t read(std::uint64_t offset);
  void write(std::uint64_t offset, std::uint32_t value);
  Context* context_at(std::uint64_t offset);
  unsigned most_urgent(const Context& context, std::uint32_t above) const;
  void update();

  std::array<std::uint32_t, kSources> priorities_{};
  Sources levels_;
  Sources pending_;
  Sources claimed_;
  std::deque<Context> contexts_;
  Counter claims_{*this, "claims", "Interrupts that harts have claimed"};
};

}  // namespace weir
