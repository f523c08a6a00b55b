#pragma once

#include <memory>
#include <utility>

#include "base/registry.hpp"
#include "kernel/simulation.hpp"

namespace weir {

// A block that is a SystemC module. An outermost device is a node: it has a timeline, which the devices inside share.
// Build one with make<T>(child("name"), ...).
class Device : public sc_core::sc_module, public Component {
 public:
  Device(const sc_module_name& name, const Config& config);

  Simulation& simulation() const { return *simulation_; }
  Timeline& timeline() const { return *timeline_; }

  // The timeline of a block directly inside this one. Parts on different timelines meet only through messages, whose
  // latency must be given to Timeline::add_input().
  virtual Timeline& timeline_of_part(const std::string& /*part*/) { return *timeline_; }

 private:
  Simulation* simulation_;
  std::unique_ptr<Timeline> own_timeline_;
  Timeline* timeline_;
};

// That of the block with this configuration, or null if it is inside no device.
Timeline* inherited_timeline(const Config& config);

// A level-sensitive wire out of a device, such as an interrupt request.
class Wire {
 public:
  void connect(std::function<void(bool)> receiver) { receiver_ = std::move(receiver); }
  bool level() const { return level_; }

  void set(bool level) {
    if (std::exchange(level_, level) != level && receiver_) receiver_(level);
  }

 private:
  std::function<void(bool)> receiver_;
  bool level_ = false;
};

}  // namespace weir
