// Process 1. It runs /weir/start with its standard streams joined to the simulator's, and reports how that ends. It
// then goes on, since other hosts may need this one.
#define _GNU_SOURCE  // NOLINT(bugprone-reserved-identifier)
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <sched.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "agent.h"

// The first three are by their descriptors in the script.
enum { INPUT, OUTPUT, ERRORS, SIGNALS, CONSOLE, WATCHED };
static struct pollfd watched[WATCHED];
static bool has_ended;

static int64_t milliseconds(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return time.tv_sec * 1000 + time.tv_nsec / 1000000;
}

static pid_t start_script(const sigset_t* blocked) {
  int theirs[ERRORS + 1];
  for (int stream = INPUT; stream <= ERRORS; stream++) {
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0) weir_fail("init: cannot make a pipe");
    theirs[stream] = ends[stream != INPUT];
    watched[stream] = (struct pollfd){.fd = ends[stream == INPUT], .events = stream == INPUT ? POLLOUT : POLLIN};
    fcntl(watched[stream].fd, F_SETFL, O_NONBLOCK);
  }
  const pid_t script = fork();
  for (int stream = INPUT; stream <= ERRORS; stream++)
    script == 0 ? dup2(theirs[stream], stream) : close(theirs[stream]);
  if (script != 0) return script;
  sigprocmask(SIG_UNBLOCK, blocked, NULL);
  execl("/weir/busybox", "sh", "/weir/start", NULL);
  weir_fail_with("init: cannot start BusyBox: %s", strerror(errno));
}

static void stop_watching(int stream) {
  close(watched[stream].fd);
  watched[stream].fd = -1;
}

static void relay_output(int stream) {
  static char bytes[64 << 10];  // all that a pipe holds
  if (watched[stream].fd < 0) return;
  const ssize_t count = read(watched[stream].fd, bytes, sizeof bytes);
  if (count > 0) weir_service_with(WEIR_SERVICE_PRINT, stream, bytes, count);
  if (count == 0) stop_watching(stream);
}

// The pipe has room for a page. Returns false if more may come later.
static bool relay_input(void) {
  char bytes[4096];
  size_t count = 0;
  uint32_t next = 0;
  while (count < sizeof bytes && (next = weir_service_with(WEIR_SERVICE_INPUT, 0, NULL, 0)) <= UINT8_MAX)
    bytes[count++] = (char)next;
  if (write(watched[INPUT].fd, bytes, count) < 0 || next == WEIR_INPUT_ENDED) stop_watching(INPUT);
  return next != WEIR_INPUT_NOT_YET;
}

static void end_script(int code) {
  if (has_ended) return;
  has_ended = true;
  for (int stream = OUTPUT; stream <= ERRORS; stream++) relay_output(stream);
  const bool has_outputs = hand_over_outputs();
  weir_service_with(WEIR_SERVICE_EXIT, code == 0 && !has_outputs ? 1 : code, NULL, 0);
}

// BusyBox's halt, poweroff and reboot send the signals other than SIGCHLD.
static void take_signal(pid_t script) {
  struct signalfd_siginfo signal;
  if (read(watched[SIGNALS].fd, &signal, sizeof signal) < 0 || signal.ssi_signo == SIGPIPE) return;
  if (signal.ssi_signo != SIGCHLD) return end_script(0);
  int status = 0;
  for (pid_t child = 0; (child = waitpid(-1, &status, WNOHANG)) > 0;) {
    if (child == script) end_script(WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status));
  }
}

_Noreturn void be_init(void) {
  sigset_t signals;
  sigemptyset(&signals);
  const int numbers[] = {SIGCHLD, SIGPIPE, SIGUSR1, SIGUSR2, SIGTERM};
  for (size_t i = 0; i < sizeof numbers / sizeof *numbers; i++) sigaddset(&signals, numbers[i]);
  sigprocmask(SIG_BLOCK, &signals, NULL);
  watched[SIGNALS] = (struct pollfd){.fd = signalfd(-1, &signals, SFD_CLOEXEC), .events = POLLIN};
  // Only WEIR_STOP_SCRIPT comes from there, unless the user has the console.
  watched[CONSOLE] = (struct pollfd){.fd = access("/weir/script", F_OK) == 0 ? STDIN_FILENO : -1, .events = POLLIN};
  // So what a script prints is out before its next step, which may crash the kernel.
  sched_setscheduler(0, SCHED_FIFO | SCHED_RESET_ON_FORK, &(struct sched_param){.sched_priority = 1});
  const pid_t script = start_script(&signals);

  const int64_t period = (int64_t)WEIR_QUIET_SECONDS * 1000;
  for (int64_t now = milliseconds(), report_at = now + period, input_at = now;; now = milliseconds()) {
    if (now >= report_at) {
      report_waits();
      report_at = now + period;
    }
    watched[INPUT].events = now >= input_at ? POLLOUT : 0;
    if (poll(watched, WATCHED, (int)((now < input_at ? input_at : report_at) - now)) <= 0) continue;
    for (int stream = OUTPUT; stream <= ERRORS; stream++) {
      if (watched[stream].revents != 0) relay_output(stream);
    }
    if (watched[INPUT].revents != 0 && !relay_input()) input_at = now + WEIR_INPUT_PATIENCE_MS;
    if (watched[SIGNALS].revents != 0) take_signal(script);
    if (watched[CONSOLE].revents != 0) {
      watched[CONSOLE].fd = -1;
      kill(-1, SIGSTOP);
      end_script(0);
    }
  }
}
