#pragma once

#include <memory>
#include <utility>

#include "base/registry.hpp"
#include "tlm/simulation.hpp"

namespace weir {

// A block that is a SystemC module. An outermost device is a node: it has a timeline, which the devices inside share.
// Build one with make<T>(child("name"), ...).
class Device : public sc_core::sc_module, public Component {
 public:
  Device(const sc_module_name& name, const Config& config);

  Simulation& simulation() const { return *simulation_; }
  Timeline& timeline() const { return *timeline_; }

  // For the report of a deadlock: adds a line for each thing that this device is stuck on.
  virtual void describe_waits(std::vector<Finding>& /*findings*/) const {}
  // Whether a device directly inside this one has a timeline of its own, as if it were a node. A core then does not
  // stop for events that cannot affect it. Such parts must have a latency between them.
  virtual bool gives_own_timeline(const std::string& /*device*/) const { return false; }

 protected:
  void list_device_lines(HotLines& lines) const { lines.add(simulation_, timeline_); }

 private:
  Simulation* simulation_;
  std::unique_ptr<Timeline> own_timeline_;
  Timeline* timeline_;
};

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
