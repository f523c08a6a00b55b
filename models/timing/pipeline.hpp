#pragma once

#include "base/component.hpp"
#include "iss/timing.hpp"

namespace weir {

class Pipeline : public Component, public iss::PipelineTiming {
 public:
  static constexpr const char* kKind = "pipeline";
  using Component::Component;
};

}  // namespace weir
