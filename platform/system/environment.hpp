#pragma once

#include <map>
#include <typeindex>

#include "net/packet.hpp"
#include "results/run_record.hpp"
#include "system/backtrace.hpp"
#include "system/console.hpp"
#include "system/guest_files.hpp"
#include "system/software.hpp"
#include "system/traffic_schedule.hpp"

namespace weir {

// What lies outside the simulated machine: image files, the measurement, the console, files and the end of the run.
class Environment {
 public:
  Environment(Simulation& simulation, std::optional<std::filesystem::path> output_folder, bool private_files);

  Simulation& simulation() const { return simulation_; }
  Measurement& measurement() { return measurement_; }
  OutputFolder& outputs() { return outputs_; }
  Console& console() { return console_; }
  GuestFiles& guest_files() { return guest_files_; }
  TrafficSchedule& traffic() { return traffic_; }

  // The one T that the nodes of this system share, which is made when it is first wanted.
  template <class T>
  std::shared_ptr<T> shared() {
    std::shared_ptr<void>& found = shared_[typeid(T)];
    if constexpr (std::is_constructible_v<T, Environment&>) {
      if (!found) found = std::make_shared<T>(*this);
    } else {
      if (!found) found = std::make_shared<T>();
    }
    return std::static_pointer_cast<T>(found);
  }

  // Each file is read once, however many nodes run it.
  const ElfImage& image(const Value& path);
  Hashes image_hashes() const;
  // Of the other files that the system names. It reads them all.
  Hashes input_hashes() const;

  // Says that `node` runs `image`, `bias` bytes above where it was linked, so that reports can name functions.
  void place(const Component& node, const ElfImage& image, std::int64_t bias = 0);
  // Once its node's images are placed: finds this core's code through its page table.
  void follow_paging(Cpu& cpu);
  // For a core whose code is its operating system's to know. That may go on to change the result.
  NodeCode& give_code_to(const Cpu& cpu, LinuxView& system);
  // That of the node which `block` is or lies in. `code_of(cpu).find(pc).frames()` gives functions and source lines.
  const NodeCode& code_of(const Component& block) const;
  // For a node with a kernel: says which run of a handler a finding is about, if any.
  using HandlerFinder = std::function<std::optional<HandlerRun>(const Finding&)>;
  void find_handlers_with(const Component& node, HandlerFinder finder) { finders_[&node] = std::move(finder); }
  ReportLine describe(const Finding& finding) const;
  // Of the run of a handler that it is about, or null.
  std::shared_ptr<const Trigger> trigger_of(const Finding& finding) const;

  void add_software(const Software& software) { software_.push_back(software); }
  const std::vector<Software>& software() const { return software_; }
  // Asked once, when a run has ended well. Any findings make it a fault.
  std::function<std::vector<Finding>()> last_look = [] { return std::vector<Finding>(); };

  // The run ends when every program has and no handler is left, or at once when a program fails. Otherwise, what a
  // handler does after its last reply would be neither checked nor measured.
  void count_handlers(int change);
  // As it is loaded.
  void program_started() {
    ++programs_running_;
    has_programs_ = true;
  }
  bool has_programs() const { return has_programs_; }
  // `cpu` is the core that asked, if that is known.
  void program_exited(const Component& who, int code, const Cpu* cpu = nullptr);
  std::size_t programs_running() const { return programs_running_; }
  // That of the program that failed, or 0.
  int exit_code() const { return exit_code_; }

  // Something that may be the cause if the run goes wrong. The report then names it.
  void suspect(std::string text) {
    constexpr std::size_t kMostSuspects = 16;
    if (suspects_.size() < kMostSuspects) suspects_.insert(std::move(text));
  }
  const std::set<std::string>& suspects() const { return suspects_; }

  // For what must be written out when the run is over, however it ended.
  void at_end(std::function<void()> action) { at_end_.push_back(std::move(action)); }
  void finish(Picos time);

  // Set by the system, which knows the network.
  std::function<std::optional<NodeId>(const std::string& name)> find_node;
  std::function<std::optional<NodeId>(NodeId from, NodeId to)> next_hop;
  struct Neighbour {
    NodeId node;
    bool is_active;
  };
  std::function<std::vector<Neighbour>(std::uint32_t node)> switches_beside;

 private:
  std::optional<HandlerRun> run_of(const Finding& finding) const;

  Simulation& simulation_;
  Measurement measurement_;
  OutputFolder outputs_;
  Console console_{simulation_};
  GuestFiles guest_files_;
  TrafficSchedule traffic_{simulation_.outside()};
  std::map<std::filesystem::path, std::unique_ptr<ElfImage>> images_;
  std::vector<const ElfImage*> images_in_order_;
  std::map<std::string, NodeCode> code_;  // by node
  std::map<const Component*, HandlerFinder> finders_;
  std::vector<std::function<void()>> at_end_;
  std::vector<Software> software_;
  std::map<std::type_index, std::shared_ptr<void>> shared_;
  std::set<std::string> suspects_;
  std::size_t programs_running_ = 0;
  std::int64_t handlers_running_ = 0;
  bool has_programs_ = false;
  bool programs_done_ = false;
  int exit_code_ = 0;
};

}  // namespace weir
