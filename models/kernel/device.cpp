#include "kernel/device.hpp"

namespace weir {

Device::Device(const sc_module_name& name, const Config& config)
    : sc_module(name), Component(config), simulation_(enclosing<Simulation>()) {
  if (simulation_ == nullptr) throw std::logic_error(path() + " must be inside a Simulation");
  timeline_ = inherited_timeline(config);
  if (timeline_ != nullptr) return;
  own_timeline_ = std::make_unique<Timeline>(simulation_->scheduler());
  timeline_ = own_timeline_.get();
}

Timeline* inherited_timeline(const Config& config) {
  if (auto* outer = dynamic_cast<Device*>(config.parent())) return &outer->timeline_of_part(config.name());
  return config.parent() != nullptr ? inherited_timeline(config.parent()->config()) : nullptr;
}

}  // namespace weir
