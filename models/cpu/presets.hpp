#pragma once

#include "base/settings.hpp"

// Kinds of core, as in  make<Cpu>(child("cpu0").with(host_core()), hart_id).
namespace weir {

// The active-switch paper's host: 2 GHz RV64GC with two levels of cache and TLBs.
const Presets& host_core();
// Its switch processor: 500 MHz RV32IMAC with small caches.
const Presets& embedded_core();
// That of a device cluster, whose caches snoop a bus.
const Presets& coherent_core();
// That of a SeaStar's host.
const Presets& opteron_core();
// Three open cores, whose cycles are checked against their RTL. CV32E40P has no caches, and no wait states.
const Presets& cv32e40p_core();
const Presets& vexriscv_core();
const Presets& rocket_core();
// RV64GC at 1 GHz, with one instruction a cycle and memory at no cost.
const Presets& untimed_core();

}  // namespace weir
