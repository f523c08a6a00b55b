#include "tlm/device.hpp"

namespace weir {

Device::Device(const sc_module_name& name, const Config& config)
    : sc_module(name), Component(config), simulation_(enclosing<Simulation>()) {
  if (simulation_ == nullptr) throw std::logic_error(path() + " must be inside a Simulation");
  if (const Device* outer = enclosing<Device>()) {
    timeline_ = outer->timeline_;
  } else {
    own_timeline_ = std::make_unique<Timeline>(simulation_->scheduler());
    timeline_ = own_timeline_.get();
  }
}

}  // namespace weir
