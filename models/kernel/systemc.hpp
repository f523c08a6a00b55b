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

namespace detail {
extern Picos own_time;
}

// The time of the present step. Inside Weir's scheduler that is ahead of sc_time_stamp(), and elsewhere the same.
inline Picos now() { return detail::own_time != kNever ? detail::own_time : from_sc(sc_core::sc_time_stamp()); }
// For the scheduler. kNever goes back to SystemC's clock.
inline void set_now(Picos time) { detail::own_time = time; }

}  // namespace weir
