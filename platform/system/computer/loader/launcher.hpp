#pragma once

#include <weir/abi/job.h>

#include "system/computer/processors.hpp"

namespace weir {

// One node's end of the job launcher, which stands outside the machine. It hears of exits and faults, and says where
// each rank is. Its barrier needs no network, and opens a control latency after the last rank has come.
class Launcher final : public Device {
 public:
  Launcher(const sc_module_name& name, const Config& config, Processors& host);

  // The nodes that can talk to each other, since they have one kind of kernel.
  struct Roster {
    std::vector<NodeId> ids;
    std::vector<weir_node_run> runs;
  };

  // Returns the node's number there.
  std::uint32_t enlist(const Environment& environment, std::uint32_t kernel_kind, NodeId id);
  const Roster& roster() const { return *roster_; }

  // Once the node's struct weir_job is at `record`, after each boot.
  void start(Environment& environment, std::uint32_t record, const Param<std::uint32_t>& ranks_per_node);
  // The node has gone down, and its memory is still as it was.
  void stop(bool for_good);

  void describe_waits(std::vector<Finding>& findings) const override;

  static constexpr std::uint32_t task_offset(std::uint32_t index) {
    return sizeof(weir_job) + index * sizeof(weir_task);
  }

 private:
  // The ranks of all nodes that have not exited.
  struct Job {
    std::map<std::uint32_t, Roster> rosters;
    std::vector<Launcher*> nodes;
    const Param<std::uint32_t>* ranks_per_node = nullptr;  // the first node's
    std::size_t ranks = 0;
    std::size_t in_barrier = 0;

    bool is_barrier_full() const { return in_barrier != 0 && in_barrier == ranks; }
    void open_barrier_if_full();
  };

  static std::shared_ptr<Job> job_of(const Environment& environment);

  template <class T>
  T read(std::uint32_t offset) const;
  void write(std::uint32_t offset, std::uint32_t word) const;
  weir_task task(std::uint32_t index) const { return read<weir_task>(task_offset(index)); }
  std::uint32_t current() const { return read<weir_job>(0).current; }
  Cpu& cpu() const { return host_.first_cpu(); }

  void exited(std::uint32_t index, int code);
  void faulted();
  void arrived();
  void set_in_barrier(std::uint32_t index, bool waits);
  std::optional<HandlerRun> run_for(const Finding& finding) const;

  struct Rank {
    bool is_live = false;
    bool in_barrier = false;
  };

  Processors& host_;
  Registers registers_{"registers"};
  Environment* environment_ = nullptr;
  std::shared_ptr<Job> job_;
  Roster* roster_ = nullptr;
  std::uint32_t record_ = 0;
  std::vector<Rank> ranks_;
};

}  // namespace weir
