#pragma once

#include "system/environment.hpp"
#include "system/layout.hpp"
#include "system/node.hpp"
#include "workloads/workload.hpp"

namespace weir {

// A system built from its description, checked and ready to run. Building throws an InputError for anything wrong.
class System : private Stage {
 public:
  struct Options {
    std::optional<std::filesystem::path> output_folder = {};
    // Whether what guests write to files goes to that folder, and leaves the originals alone.
    bool private_files = false;
    // Otherwise, of the nodes and links of a large system that have the same settings, only the first is recorded.
    bool record_all = false;
  };

  System(SystemSpec spec, const Options& options);
  ~System() override;

  // Runs to the end, and collects the workloads' outputs.
  RunRecord run();

  const SystemSpec& spec() const { return spec_; }
  const Layout& layout() const { return layout_; }
  const Recorder& recorded() const { return recorder_; }
  const Fabric& fabric() const { return fabric_; }
  Simulation& simulation() { return simulation_; }
  Environment& environment() { return environment_; }

 private:
  bool is_large() const { return layout_.size_without_spares() > kMostNodesInDetail; }
  Config config_of(const std::string& name);
  Config recorded(const Config& config);
  template <class Interface>
  Slot<Interface> build(const std::string& name, const std::string& where);
  void build_nodes();
  void build_links();
  void check_settings() const;
  void connect();
  Port& add_port(const Layout::Edge& edge, NodeId here, NodeId there);
  void check_connected() const;
  void check_groups() const;
  std::uint32_t agree_on_mtu();
  bool is_stuck(const Finding& finding) const;

  std::vector<Volume*> volumes(const std::string& nodes) override;
  OutputFolder& outputs() override { return environment_.outputs(); }
  std::uint64_t seed() const override { return *simulation_.options().seed; }

  SystemSpec spec_;
  bool record_all_;
  Recorder recorder_;
  std::optional<Config> last_configured_;
  Simulation simulation_{spec_.settings, &recorder_};
  Environment environment_;
  std::optional<Slot<Topology>> topology_;
  Layout layout_;
  Fabric fabric_{simulation_.outside().control_latency()};
  std::vector<Slot<Node>> nodes_;
  std::vector<Slot<Link>> own_links_;
  std::vector<const Link*> links_;  // by number
  Wiring wiring_;
  std::vector<Slot<Workload>> workloads_;
  Outcome outcome_;
};

}  // namespace weir
