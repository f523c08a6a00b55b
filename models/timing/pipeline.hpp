#pragma once

#include "base/component.hpp"
#include "iss/timing.hpp"

namespace weir {

// What a core's instructions cost, apart from memory. iss::PipelineTiming has the functions to give.
class Pipeline : public Component, public iss::PipelineTiming {
 public:
  static constexpr const char* kKind = "pipeline";
  using Component::Component;
};

}  // namespace weir
