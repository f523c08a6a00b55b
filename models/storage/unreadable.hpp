#pragma once

#include "base/error.hpp"

namespace weir {

// From a ByteSource whose loss the guest is to hear of as bad sectors, rather than end the run.
class Unreadable : public InputError {
 public:
  using InputError::InputError;
};

}  // namespace weir
