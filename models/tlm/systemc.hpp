#pragma once

#include <systemc>
#include <tlm>

#include "base/time.hpp"

namespace weir {

using Transaction = tlm::tlm_generic_payload;
using sc_core::sc_module_name;

// SystemC's default resolution is our unit, a picosecond.
inline sc_core::sc_time to_sc(Picos time) { return sc_core::sc_time::from_value(time.count()); }
inline Picos from_sc(const sc_core::sc_time& time) { return Picos(time.value()); }
inline Picos now() { return from_sc(sc_core::sc_time_stamp()); }

}  // namespace weir
