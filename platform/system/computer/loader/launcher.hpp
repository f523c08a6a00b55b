#pragma once

#include "host_io/process_files.hpp"
#include "system/computer/loader/guest_folders.hpp"
#include "system/computer/loader/process_image.hpp"

namespace weir {

// One node's end of the job launcher, which stands outside the machine. It serves files, hears of exits and faults, and
// says where each rank is. Its barrier needs no network, and opens a control latency after the last rank has come.
class Launcher final : public Device {
 public:
  Launcher(const sc_module_name& name, const Config& config, Processors& host, const GuestFolders& folders);

  // The nodes that can talk to each other, since they have one kind of kernel.
  struct Roster {
    std::vector<NodeId> ids;
    std::vector<weir_node_run> runs;
  };

  // Returns the node's number there.
  std::uint32_t enlist(Environment& environment, std::uint32_t kernel_kind, NodeId id);
  const Roster& roster() const { return *roster_; }
  // One for all nodes.
  const ProcessImage& image_of(const ElfImage& elf) const { return job_->images.try_emplace(&elf, elf).first->second; }

  // Once the node's struct weir_job is at `record`, after each boot.
  void start(Environment& environment, const ProcessImage& image, std::uint32_t record,
             const Param<std::uint32_t>& ranks_per_node);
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
    std::map<const ElfImage*, ProcessImage> images;
    std::vector<Launcher*> nodes;
    const Param<std::uint32_t>* ranks_per_node = nullptr;  // the first node's
    std::size_t ranks = 0;
    std::size_t in_barrier = 0;
    bool has_early_exit = false;
    // The node and the code of the first rank that failed after it had left.
    std::optional<std::pair<const Component*, int>> failure;

    bool is_barrier_full() const { return in_barrier != 0 && in_barrier == ranks; }
    void open_barrier_if_full();
  };

  struct Rank {
    ConsoleLines console;
    std::optional<ProcessFiles> files = {};
    bool is_live = false;
    bool in_barrier = false;
    bool has_left = false;
  };

  // Zeros, if a kernel of the user's own gives an address outside memory.
  template <class T>
  T read(std::uint64_t address) const {
    T value{};
    if (host_.ram().contains(address - WEIR_RAM_BASE, sizeof value))
      std::memcpy(static_cast<void*>(&value), host_.ram().peek(address - WEIR_RAM_BASE, sizeof value).data(),
                  sizeof value);
    return value;
  }
  weir_process process(std::uint32_t index) const { return read<weir_process>(record_ + task_offset(index)); }
  std::uint32_t last_thread_of(std::size_t core) const {
    return read<std::uint32_t>(record_ + offsetof(weir_job, last_run) + core * sizeof(std::uint32_t));
  }
  Cpu& cpu_of(const weir_thread& thread) const { return *host_.cores()[thread.core % host_.cores().size()].cpu; }

  void add_registers(std::size_t core);
  void open_files(std::uint32_t index, const ProcessImage& image);
  void forward(std::uint32_t address, Access& access);
  void exited(std::uint32_t index, int code, const Cpu& cpu);
  void set_in_barrier(std::uint32_t index, bool waits);

  // launcher_reports.cpp
  void note_missing_call(std::uint32_t number) const;
  void report_fault(const weir_thread& thread);
  std::string name_of(const weir_thread& thread) const;
  std::uint64_t physical_address(std::uint32_t index, std::uint64_t address) const;
  std::optional<HandlerRun> run_for(const Finding& finding) const;

  Processors& host_;
  const GuestFolders& folders_;
  std::vector<std::unique_ptr<Registers>> registers_;
  Environment* environment_ = nullptr;
  std::shared_ptr<Job> job_;
  Roster* roster_ = nullptr;
  std::uint32_t record_ = 0;
  std::vector<std::unique_ptr<Rank>> ranks_;
};

}  // namespace weir
