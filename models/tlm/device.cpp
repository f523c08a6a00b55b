#include "tlm/device.hpp"

#include "tlm/timeline_splitter.hpp"

namespace weir {

Device::Device(const sc_module_name& name, const Config& config)
    : sc_module(name), Component(config), simulation_(enclosing<Simulation>()) {
  if (simulation_ == nullptr) throw std::logic_error(path() + " must be inside a Simulation");
  const Device* outer = enclosing<Device>();
  const auto* splitter = dynamic_cast<const TimelineSplitter*>(config.parent());
  if (outer != nullptr && (splitter == nullptr || !splitter->has_own_timeline(config.name()))) {
    timeline_ = outer->timeline_;
  } else {
    own_timeline_ = std::make_unique<Timeline>(simulation_->scheduler());
    timeline_ = own_timeline_.get();
  }
}

}  // namespace weir
