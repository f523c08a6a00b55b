#include "debug/signals.hpp"

#include <atomic>
#include <csignal>

#include "kernel/simulation.hpp"

namespace weir {
namespace {

std::atomic<bool> interrupt_has_come = false;
std::atomic<bool> alarm_has_come = false;

void note_signal(int signal) {
  if (signal == SIGINT || signal == SIGTERM || signal == SIGHUP || signal == SIGPIPE) interrupt_has_come = true;
  if (signal == SIGALRM) alarm_has_come = true;
  Simulation::request_attention();
}

}  // namespace

void attend_to_signal(int signal, int flags) {
  struct sigaction action{};
  action.sa_handler = note_signal;
  action.sa_flags = flags;
  sigaction(signal, &action, nullptr);
}

bool is_interrupted() { return interrupt_has_come; }

bool take_alarm() { return alarm_has_come.exchange(false); }

}  // namespace weir
