#pragma once

#include <chrono>
#include <optional>
#include <poll.h>
#include <span>

#include "kernel/simulation.hpp"

namespace weir {

using RealClock = std::chrono::steady_clock;

// Holds the simulation until a descriptor is ready, the deadline has come, or a signal has ended the run.
void wait_for_descriptors(Simulation& simulation, std::span<pollfd> descriptors,
                          std::optional<RealClock::time_point> deadline);

}  // namespace weir
