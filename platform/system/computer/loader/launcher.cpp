#include "system/computer/loader/launcher.hpp"

#include <cstring>
#include <fmt/format.h>

namespace weir {

Launcher::Launcher(const sc_module_name& name, const Config& config, Processors& host)
    : Device(name, config), host_(host) {
  registers_.lead_to(simulation().outside());
  // A kernel of the user's own may name any process.
  const auto on_write = [this](std::uint32_t offset, auto action) {
    registers_.on_write(offset, [this, action](std::uint32_t value, Access& access) {
      const bool is_live = current() < ranks_.size() && ranks_[current()].is_live;
      is_live ? action(value) : access.refuse("told the launcher of a process that is not there");
    });
  };
  on_write(WEIR_LAUNCHER_EXIT, [this](std::uint32_t code) { exited(current(), static_cast<int>(code)); });
  on_write(WEIR_LAUNCHER_FAULT, [this](std::uint32_t) { faulted(); });
  on_write(WEIR_LAUNCHER_BARRIER, [this](std::uint32_t) { arrived(); });
  registers_.on_write(WEIR_LAUNCHER_OUT_OF_MEMORY, [this](std::uint32_t, Access& access) {
    access.refuse(fmt::format("the kernel has no memory for more messages; raise {}.size", host_.ram().path()));
  });
  host.first().bus.map(WEIR_LAUNCHER_BASE, WEIR_DEVICE_BYTES, registers_.socket);
}

std::shared_ptr<Launcher::Job> Launcher::job_of(const Environment& environment) {
  static std::map<const Environment*, std::weak_ptr<Job>> jobs;
  std::shared_ptr<Job> job = jobs[&environment].lock();
  if (!job) jobs[&environment] = job = std::make_shared<Job>();
  return job;
}

template <class T>
T Launcher::read(std::uint32_t offset) const {
  T value{};
  std::memcpy(static_cast<void*>(&value), host_.ram().peek(record_ - WEIR_RAM_BASE + offset, sizeof value).data(),
              sizeof value);
  return value;
}

void Launcher::write(std::uint32_t offset, std::uint32_t word) const {
  host_.store<std::uint32_t>(record_ + offset, {&word, 1});
}

std::uint32_t Launcher::enlist(const Environment& environment, std::uint32_t kernel_kind, NodeId id) {
  job_ = job_of(environment);
  roster_ = &job_->rosters[kernel_kind];
  std::vector<NodeId>& ids = roster_->ids;
  if (ids.empty() || ids.back() + 1 != id) roster_->runs.push_back({static_cast<std::uint16_t>(ids.size()), id});
  ids.push_back(id);
  return ids.size() - 1;
}

void Launcher::start(Environment& environment, std::uint32_t record, const Param<std::uint32_t>& ranks_per_node) {
  record_ = record;
  if (std::exchange(environment_, &environment) == nullptr) {
    if (!job_->nodes.empty() && job_->nodes.front()->roster_ != roster_) {
      throw InputError(fmt::format("{} and {} cannot be in one job, since a SeaStar speaks only to other SeaStars",
                                   job_->nodes.front()->config().parent()->path(), config().parent()->path()));
    }
    if (job_->nodes.empty()) job_->ranks_per_node = &ranks_per_node;
    if (**job_->ranks_per_node != *ranks_per_node)
      (ranks_per_node.is_set() ? ranks_per_node : *job_->ranks_per_node).reject("it must be the same on all nodes");
    job_->nodes.push_back(this);
    ranks_.resize(read<weir_job>(0).count);
    environment.find_handlers_with(*config().parent(), [this](const Finding& finding) { return run_for(finding); });
  }
  for (Rank& rank : ranks_) {
    if (std::exchange(rank.is_live, true)) continue;
    ++job_->ranks;
    environment.program_started();
  }
}

void Launcher::stop(bool for_good) {
  for (std::uint32_t index = 0; index < ranks_.size(); ++index) set_in_barrier(index, false);
  for (std::uint32_t index = 0; for_good && index < ranks_.size(); ++index) {
    if (ranks_[index].is_live) exited(index, 0);
  }
}

void Launcher::exited(std::uint32_t index, int code) {
  set_in_barrier(index, false);
  ranks_[index].is_live = false;
  --job_->ranks;
  job_->open_barrier_if_full();
  environment_->program_exited(*config().parent(), code, &cpu());
}

void Launcher::faulted() {
  constexpr unsigned kMcause = 0x342;
  constexpr unsigned kMtval = 0x343;
  constexpr unsigned kStackPointer = 2;
  const weir_task faulty = task(current());
  const iss::Trap trap{.code = static_cast<std::uint32_t>(cpu().hart().csrs().read(kMcause).value_or(0)),
                       .pc = faulty.registers[0],
                       .value = cpu().hart().csrs().read(kMtval).value_or(0)};
  const std::uint64_t stack = faulty.registers[kStackPointer];
  const bool overflowed = stack < faulty.process.stack_limit && trap.value >= stack && trap.value < faulty.process.end;
  const std::string what = overflowed ? fmt::format("overflowed its stack; raise {}.stack", config().parent()->path())
                                      : fmt::format("had an unhandled trap: {} (cause {}) at PC {:#x}, tval {:#x}",
                                                    trap.cause(), trap.code, trap.pc, trap.value);
  simulation().fault({&cpu(), fmt::format("rank {} {}", faulty.process.rank, what), trap.pc});
  cpu().halt();
}

void Launcher::set_in_barrier(std::uint32_t index, bool waits) {
  if (std::exchange(ranks_[index].in_barrier, waits) == waits) return;
  waits ? ++job_->in_barrier : --job_->in_barrier;
  write(task_offset(index) + offsetof(weir_task, in_barrier), waits ? 1 : 0);
  if (!waits) write(offsetof(weir_job, doorbells) + index % WEIR_DOORBELLS * sizeof(std::uint32_t), 1);
}

void Launcher::arrived() {
  set_in_barrier(current(), true);
  job_->open_barrier_if_full();
}

void Launcher::Job::open_barrier_if_full() {
  if (!is_barrier_full()) return;
  nodes.front()->simulation().outside().announce([this] {
    if (!is_barrier_full()) return;  // A node has gone down meanwhile.
    for (Launcher* node : nodes) {
      for (std::uint32_t index = 0; index < node->ranks_.size(); ++index) node->set_in_barrier(index, false);
    }
  });
}

void Launcher::describe_waits(std::vector<Finding>& findings) const {
  std::vector<Finding> of_core;
  cpu().describe_waits(of_core);
  const bool core_waits = !of_core.empty() && of_core.front().what.starts_with("waits");
  const bool core_spins = !of_core.empty() && of_core.front().what.starts_with("spins");
  for (std::uint32_t index = 0; index < ranks_.size() && !cpu().halted(); ++index) {
    if (!ranks_[index].is_live) continue;
    const weir_task rank = task(index);
    const bool has_core = rank.state == WEIR_TASK_RUNNING;
    const bool waits = has_core ? core_waits : rank.state == WEIR_TASK_WAITING;
    std::string what = waits ? "waits" : has_core && core_spins ? of_core.front().what : "was running";
    if (ranks_[index].in_barrier) what = "waits in the launcher's barrier";
    findings.push_back(
        {this, fmt::format("rank {} {}", rank.process.rank, what), has_core ? cpu().pc() : rank.registers[0], index});
  }
}

std::optional<HandlerRun> Launcher::run_for(const Finding& finding) const {
  if (finding.who != this && finding.who != &cpu()) return {};
  const std::uint32_t index = finding.invocation.value_or(current());
  if (index >= ranks_.size()) return {};
  return HandlerRun{"", &cpu(), task(index).state == WEIR_TASK_RUNNING, record_ + task_offset(index)};
}

}  // namespace weir
