#include "cli/supervisor.hpp"

#include <csignal>
#include <fmt/format.h>
#include <sys/time.h>
#include <unistd.h>

#include "results/run_record.hpp"

namespace weir {
namespace {

volatile std::sig_atomic_t interrupted = 0;

void on_signal(int signal) {
  if (signal != SIGALRM) interrupted = 1;
  Simulation::request_attention();
}

void catch_signal(int signal, int flags) {
  struct sigaction action {};
  action.sa_handler = on_signal;
  action.sa_flags = flags;
  sigaction(signal, &action, nullptr);
}

constexpr const char* kClearLine = "\033[K";

}  // namespace

Supervisor::Supervisor(Simulation& simulation) : simulation_(simulation) {
  simulation.on_attention([this] { attend(); });
  // A second one ends the program at once. Neither restarts a system call, since a guest may be waiting for input.
  catch_signal(SIGINT, SA_RESETHAND);
  catch_signal(SIGTERM, SA_RESETHAND);
  if (isatty(STDERR_FILENO) == 0) return;
  catch_signal(SIGALRM, SA_RESTART);
  const itimerval ticks{.it_interval = {0, 500'000}, .it_value = {2, 0}};
  setitimer(ITIMER_REAL, &ticks, nullptr);
}

Supervisor::~Supervisor() {
  const itimerval never{};
  setitimer(ITIMER_REAL, &never, nullptr);
  simulation_.on_attention(nullptr);
  if (line_shown_) std::fputs(kClearLine, stderr);
}

void Supervisor::attend() {
  if (interrupted != 0) return simulation_.end(Status::interrupted);
  const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - start_;
  const double millions = static_cast<double>(instructions_of(simulation_)) / 1e6;
  fmt::print(stderr, "{}simulated {} in {:.0f} s: {:.0f} M instructions, {:.0f} MIPS\r", kClearLine, rounded(now()),
             elapsed.count(), millions, millions / elapsed.count());
  line_shown_ = true;
}

}  // namespace weir
