#include "tlm/device.hpp"

namespace weir {

Device::Device(const sc_module_name& name, const Config& config)
    : sc_module(name), Component(config), simulation_(enclosing<Simulation>()) {
  if (simulation_ == nullptr) throw std::logic_error(path() + " must be inside a Simulation");
  const Device* outer = enclosing<Device>();
  if (outer != nullptr && (outer != config.parent() || !outer->gives_own_timeline(config.name()))) {
    timeline_ = outer->timeline_;
  } else {
    own_timeline_ = std::make_unique<Timeline>(simulation_->scheduler());
    timeline_ = own_timeline_.get();
  }
}

}  // namespace weir
