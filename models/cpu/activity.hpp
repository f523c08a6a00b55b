#pragma once

#include "iss/hart.hpp"

namespace weir {

// What a sleep counts as.
inline iss::Activity activity_while(iss::Stop stop) {
  if (stop == iss::Stop::blocked) return iss::Activity::buffer_stall;
  return stop == iss::Stop::wait_for_interrupt ? iss::Activity::idle : iss::Activity::polling;
}

}  // namespace weir
