#include "host_io/wait.hpp"

#include <csignal>

namespace weir {

void wait_for_descriptors(Simulation& simulation, std::span<pollfd> descriptors,
                          std::optional<RealClock::time_point> deadline) {
  // Signals are let in only during the wait, so that none can come between the last look for one and the wait.
  sigset_t all;
  sigset_t usual;
  sigfillset(&all);
  pthread_sigmask(SIG_BLOCK, &all, &usual);
  for (simulation.poll(); !simulation.ended(); simulation.poll()) {
    const std::chrono::nanoseconds left = deadline ? std::max(*deadline - RealClock::now(), 0ns) : 0ns;
    const timespec patience{.tv_sec = left / 1s, .tv_nsec = (left % 1s).count()};
    if (ppoll(descriptors.data(), descriptors.size(), deadline ? &patience : nullptr, &usual) >= 0) break;
    if (errno != EINTR) break;
  }
  pthread_sigmask(SIG_SETMASK, &usual, nullptr);
}

}  // namespace weir
