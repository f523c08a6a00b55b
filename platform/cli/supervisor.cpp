#include "cli/supervisor.hpp"

#include <csignal>
#include <fmt/format.h>
#include <sys/time.h>
#include <unistd.h>

#include "debug/signals.hpp"
#include "results/run_record.hpp"

namespace weir {
namespace {

constexpr const char* kClearLine = "\033[K";

}  // namespace

Supervisor::Supervisor(Environment& environment, const Instruments& instruments)
    : simulation_(environment.simulation()), console_(environment.console()), instruments_(instruments) {
  simulation_.on_attention([this] { attend(); });
  // A second one ends the program at once. Neither restarts a system call, since a guest may be waiting for input.
  attend_to_signal(SIGINT, SA_RESETHAND);
  attend_to_signal(SIGTERM, SA_RESETHAND);
  // The terminal or the reader of a pipe has gone. Under nohup, a hang-up stays ignored.
  for (const int signal : {SIGHUP, SIGPIPE}) {
    if (std::signal(signal, SIG_IGN) != SIG_IGN) attend_to_signal(signal, 0);
  }
  if (isatty(STDERR_FILENO) == 0) return;
  attend_to_signal(SIGALRM, SA_RESTART);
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
  if (is_interrupted()) return simulation_.end(Status::interrupted);
  if (memory_.is_short()) return simulation_.end(Status::limit, "the simulator has used all the memory that it may");
  for (const auto& instrument : instruments_) instrument->attend();
  if (!take_alarm() || console_.is_serial_line()) return;
  const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - start_;
  const double millions = static_cast<double>(instructions_of(simulation_)) / 1e6;
  fmt::print(stderr, "{}simulated {} in {:.0f} s: {:.0f} M instructions, {:.0f} MIPS\r", kClearLine, rounded(now()),
             elapsed.count(), millions, millions / elapsed.count());
  line_shown_ = true;
}

}  // namespace weir
