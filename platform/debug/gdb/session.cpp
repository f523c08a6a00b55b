#include "debug/gdb/session.hpp"

#include <algorithm>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include "debug/all_cores.hpp"
#include "debug/core_choice.hpp"
#include "debug/gdb/encoding.hpp"

namespace weir::gdb {
namespace {

bool is_resumed(const Thread* thread) { return thread->order() != Thread::Order::unseen; }

Signal signal_for(Status status) {
  if (status == Status::deadlock) return Signal::stop;
  if (status == Status::limit) return Signal::time_limit;
  return status == Status::fault ? Signal::segmentation : Signal::abort;
}

}  // namespace

Session::Session(Environment& environment, std::uint16_t port, const std::vector<std::string>& core_globs)
    : environment_(environment), connection_(port) {
  Simulation& simulation = environment.simulation();
  const std::vector<Cpu*> cores = core_globs.empty() ? default_cores(environment, all_cores(simulation))
                                                     : cores_matching(simulation, core_globs, "--gdb-core");
  if (cores.empty()) throw InputError("--gdb", "no core of this system runs");
  form_inferiors(inferiors_, environment, cores, *this);
}

void Session::announce() {
  std::vector<std::string> groups;
  for (const Inferior& inferior : inferiors_) groups.push_back(describe(inferior));
  fmt::print(stderr, "Waiting for GDB on 127.0.0.1:{}, to debug {}; --gdb-core picks other cores. Type:\n  {}\n",
             connection_.port(), fmt::join(groups, " and "), gdb_command(inferiors_, connection_.port(), files_));
}

void Session::start() {
  announce();
  while (connection_.accept()) {
    requests_.emplace(inferiors_, environment_, files_);
    environment_.simulation().outside().has_debugger = true;
    serve();
    if (!requests_ || connection_.is_open()) break;
    if (requests_->has_read_description()) {
      fmt::print(stderr, "GDB has left without attaching. Is its file for RV{}?\n",
                 inferiors_.front().threads.front().cpu().isa().xlen());
      announce();
    }
    release();
  }
  connection_.stop_listening();
}

// ---- While the system is stopped

void Session::serve() {
  while (const std::optional<std::string> packet = connection_.receive()) {
    const Requests::Answer answer = requests_->answer(*packet);
    say(answer.console);
    if (answer.reply) connection_.send(*answer.reply);
    if (*packet == "QStartNoAckMode") connection_.stop_acknowledging();
    if (requests_->has_settled()) connection_.stop_listening();

    if (answer.effect == Requests::Effect::resume) {
      // GDB steps through a line with many stops, and Ctrl-C may have crossed the report of one.
      if (!connection_.take_interrupt() && connection_.is_open()) return;
      connection_.send(requests_->report({&resumed_thread(), Signal::interrupt}));
    } else if (answer.effect != Requests::Effect::none) {
      if (answer.effect == Requests::Effect::kill) {
        environment_.simulation().end(Status::interrupted, "killed from GDB");
        see_off(exit_code(Status::interrupted));
      }
      return release();
    }
  }
  if (requests_->has_settled()) release();
}

void Session::say(std::string_view text) {
  constexpr std::size_t kMostInOnePacket = 256;
  for (std::size_t at = 0; at < text.size(); at += kMostInOnePacket)
    connection_.send("O" + to_hex(text.substr(at, kMostInOnePacket)));
}

// The protocol ends one inferior at a time, and a GDB with several takes a closed connection for a failure.
void Session::see_off(int code) {
  if (!requests_->is_extended() || inferiors_.size() == 1) return;
  fmt::print(stderr, "The run is over. Quit GDB to see its results.\n");
  while (const std::optional<std::string> packet = connection_.receive()) {
    const Requests::Answer answer = requests_->answer(*packet);
    say(answer.console);
    if (answer.reply) connection_.send(*answer.reply);
    if (answer.effect == Requests::Effect::resume)
      connection_.send(requests_->report_exit(first_resumed_thread().inferior(), code));
  }
}

void Session::release() {
  for (Inferior& inferior : inferiors_) {
    inferior.is_attached = false;
    inferior.triggers = {};
    for (Thread& thread : inferior.threads) thread.resume(Thread::Order::unseen);
  }
  environment_.simulation().outside().has_debugger = false;
  requests_.reset();
  connection_.close();
}

// ---- Stopping

void Session::stop(const Stop& stop) {
  connection_.send(requests_->report(stop));
  serve();
}

bool Session::cut_step_short() {
  if (!requests_) return false;
  const std::vector<Thread*> threads = requests_->attached_threads();
  const auto stepper = std::ranges::find_if(threads, &Thread::is_leaving_trigger);
  if (stepper == threads.end()) return false;
  (*stepper)->feign_step();
  stop({*stepper});
  return true;
}

bool Session::is_stepping() const {
  return requests_ && std::ranges::count(requests_->attached_threads(), Thread::Order::step, &Thread::order) != 0;
}

// GDB accepts a stop only from a thread that it has resumed.
Thread& Session::resumed_thread() const {
  if (requests_->current().inferior().is_attached && is_resumed(&requests_->current())) return requests_->current();
  return first_resumed_thread();
}

Thread& Session::first_resumed_thread() const {
  const std::vector<Thread*> threads = requests_->attached_threads();
  return **std::ranges::find_if(threads, is_resumed);
}

void Session::attend() {
  if (!requests_) return;
  if (connection_.take_interrupt()) return stop({&resumed_thread(), Signal::interrupt});
  if (!connection_.is_open()) release();
}

// ---- The end

// The core on which Linux gave up, or else the first of the debugged cores that the report names.
Stop Session::find_culprit(const Outcome& outcome) const {
  std::vector<Thread*> threads = requests_->attached_threads();
  std::erase_if(threads, std::not_fn(is_resumed));
  for (Thread* thread : threads) {
    if (const std::optional<Signal> signal = thread->show_crash()) return {thread, *signal};
  }
  Stop stop{&resumed_thread(), signal_for(outcome.status)};
  for (const Finding& finding : outcome.findings) {
    const auto named =
        std::ranges::find(threads, finding.who, [](Thread* thread) -> const Component* { return &thread->cpu(); });
    if (named == threads.end()) continue;
    stop.thread = *named;
    const bool may_have_trapped = finding.pc && (outcome.status == Status::fault || outcome.status == Status::failed);
    if (may_have_trapped) stop.signal = stop.thread->show_trap_at(*finding.pc).value_or(stop.signal);
    break;
  }
  return stop;
}

void Session::finish(const RunRecord& record) {
  const Outcome& outcome = record.outcome;
  const bool has_gone_wrong = outcome.status == Status::failed
                                  ? !outcome.findings.empty()
                                  : outcome.status != Status::ok && outcome.status != Status::interrupted;
  if (requests_ && has_gone_wrong) {
    say(describe_outcome(record));
    stop(find_culprit(outcome));
  }
  if (requests_) {
    const int guests_code = outcome.status == Status::failed ? environment_.exit_code() & 0xff : 0;
    const int code = guests_code != 0 ? guests_code : exit_code(outcome.status);
    connection_.send(requests_->report_exit(first_resumed_thread().inferior(), code));
    see_off(code);
    release();
  }
  files_.remove();
}

}  // namespace weir::gdb
