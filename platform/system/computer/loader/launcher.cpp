#include "system/computer/loader/launcher.hpp"

#include <fmt/format.h>

namespace weir {

Launcher::Launcher(const sc_module_name& name, const Config& config, Processors& host, const GuestFolders& folders)
    : Device(name, config), host_(host), folders_(folders) {
  for (std::size_t core = 0; core < host.cores().size(); ++core) add_registers(core);
}

void Launcher::add_registers(std::size_t core) {
  Registers& registers =
      *registers_.emplace_back(std::make_unique<Registers>(fmt::format("registers{}", core).c_str()));
  registers.lead_to(simulation().outside());
  // A kernel of the user's own may name any process.
  const auto on_write = [&](std::uint32_t offset, auto action) {
    registers.on_write(offset, [this, core, action](std::uint32_t value, Access& access) {
      const auto thread = read<weir_thread>(record_ != 0 ? last_thread_of(core) : 0);
      const bool is_live = thread.task < ranks_.size() && ranks_[thread.task]->is_live;
      is_live ? action(thread, value) : access.refuse("told the launcher of a process that is not there");
    });
  };
  on_write(WEIR_LAUNCHER_EXIT, [this](const weir_thread& thread, std::uint32_t code) {
    exited(thread.task, static_cast<int>(code), cpu_of(thread));
  });
  on_write(WEIR_LAUNCHER_FAULT, [this](const weir_thread& thread, std::uint32_t) { report_fault(thread); });
  on_write(WEIR_LAUNCHER_MISSING_CALL, [this](const weir_thread&, std::uint32_t number) { note_missing_call(number); });
  on_write(WEIR_LAUNCHER_LEAVE,
           [this](const weir_thread& thread, std::uint32_t) { ranks_[thread.task]->has_left = true; });
  on_write(WEIR_LAUNCHER_BARRIER, [this](const weir_thread& thread, std::uint32_t) {
    set_in_barrier(thread.task, true);
    job_->open_barrier_if_full();
  });
  registers.on_write(WEIR_LAUNCHER_FORWARD,
                     [this](std::uint32_t address, Access& access) { forward(address, access); });
  registers.on_write(WEIR_LAUNCHER_OUT_OF_MEMORY, [this](std::uint32_t, Access& access) {
    access.refuse(
        fmt::format("the kernel has no memory for more messages or mappings; raise {}.size", host_.ram().path()));
  });
  host_.cores()[core].bus.map(WEIR_LAUNCHER_BASE, WEIR_DEVICE_BYTES, registers.socket);
}

std::uint32_t Launcher::enlist(Environment& environment, std::uint32_t kernel_kind, NodeId id) {
  job_ = environment.shared<Job>();
  roster_ = &job_->rosters[kernel_kind];
  std::vector<NodeId>& ids = roster_->ids;
  if (ids.empty() || ids.back() + 1 != id) roster_->runs.push_back({static_cast<std::uint16_t>(ids.size()), id});
  ids.push_back(id);
  return ids.size() - 1;
}

void Launcher::start(Environment& environment, const ProcessImage& image, std::uint32_t record,
                     const Param<std::uint32_t>& ranks_per_node) {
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
    ranks_.resize(read<weir_job>(record).count);
    for (auto& rank : ranks_) rank.reset(new Rank{ConsoleLines(environment.console())});
    environment.find_handlers_with(*config().parent(), [this](const Finding& finding) { return run_for(finding); });
    environment.at_end([this] {
      for (const auto& rank : ranks_) {
        rank->files->close_all();
        rank->console.flush();
      }
    });
    for (std::size_t core = 0; core < host_.cores().size(); ++core) {
      host_.cores()[core].cpu->show_in_machine_mode([this, core](std::uint64_t address) {
        const std::uint32_t thread = last_thread_of(core);
        return physical_address(thread != 0 ? read<weir_thread>(thread).task : 0, address);
      });
    }
  }
  for (std::uint32_t index = 0; index < ranks_.size(); ++index) {
    open_files(index, image);
    ranks_[index]->has_left = false;
    if (std::exchange(ranks_[index]->is_live, true)) continue;
    ++job_->ranks;
    environment.program_started();
  }
}

void Launcher::open_files(std::uint32_t index, const ProcessImage& image) {
  const weir_process facts = process(index);
  const auto make_names = [this, &image] {
    return ProcessNames(folders_.sandbox(*environment_),
                        {image.elf().path(), static_cast<unsigned>(host_.cores().size())});
  };
  Rank& rank = *ranks_[index];
  rank.files.emplace(ProcessMemory(host_.ram(), facts),
                     ProcessFiles::Outside{rank.console, environment_->guest_files(), facts.rank == 0,
                                           Random(*simulation().options().seed, facts.rank), make_names});
}

void Launcher::forward(std::uint32_t address, Access& access) {
  const auto call = read<weir_forwarded_call>(address);
  if (call.number == 0 || call.task >= ranks_.size())
    return access.refuse("gave the launcher a call that makes no sense");
  const std::int64_t result = ranks_[call.task]->files->serve(call);
  host_.store<std::int64_t>(address + offsetof(weir_forwarded_call, result), {&result, 1});
}

void Launcher::stop(bool for_good) {
  for (std::uint32_t index = 0; index < ranks_.size(); ++index) set_in_barrier(index, false);
  for (std::uint32_t index = 0; for_good && index < ranks_.size(); ++index) {
    if (ranks_[index]->is_live) exited(index, 0, host_.first_cpu());
  }
}

void Launcher::exited(std::uint32_t index, int code, const Cpu& cpu) {
  Rank& rank = *ranks_[index];
  const Component& node = *config().parent();
  set_in_barrier(index, false);
  rank.is_live = false;
  if (const int error = rank.files->close_all(); error != 0)
    simulation().end(Status::failed, fmt::format("a file that {} had mapped could not be written: {}", node.path(),
                                                 std::strerror(error)));
  --job_->ranks;
  if (code == 0 && !rank.has_left && job_->ranks != 0 && !std::exchange(job_->has_early_exit, true))
    environment_->suspect(
        fmt::format("rank {} had exited before that, with no call of MPI_Finalize", process(index).rank));
  job_->open_barrier_if_full();
  if (code != 0 && !job_->failure && rank.has_left && job_->ranks != 0) job_->failure = {&node, code};
  if (job_->failure && job_->ranks == 0)
    return environment_->program_exited(*job_->failure->first, job_->failure->second);
  environment_->program_exited(node, rank.has_left && job_->ranks != 0 ? 0 : code, &cpu);
}

void Launcher::set_in_barrier(std::uint32_t index, bool waits) {
  if (std::exchange(ranks_[index]->in_barrier, waits) == waits) return;
  waits ? ++job_->in_barrier : --job_->in_barrier;
  const auto write = [this](std::uint32_t address, std::uint32_t word) {
    host_.store<std::uint32_t>(address, {&word, 1});
  };
  write(record_ + task_offset(index) + offsetof(weir_task, in_barrier), waits ? 1 : 0);
  if (!waits) write(record_ - WEIR_PAGE_BYTES + index % WEIR_DOORBELLS * sizeof(std::uint32_t), 1);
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

}  // namespace weir
