// The models of node that are a `computer` with other defaults.
#include "system/computer/presets.hpp"

#include <fmt/format.h>

#include "base/text.hpp"
#include "system/computer/computer.hpp"

namespace weir {
namespace {

constexpr Origin kLikeOpteron = assumed("as on an Opteron of 2005");
constexpr Origin kOnTheDisk = assumed("the controller is on the disk");

const Presets kPlainComputer{};

const Presets kMachine{{"parts", "virt"}, {"runs", "bare"}, {"timing", "none"}};

const Presets kHost{{"parts", "channel_adapter"},
                    {"memory.size", "1 GiB", assumed("enough for the paper's largest table")}};

const Presets kNicHost{kHost, {{"parts", "active_nic"}}};

const Presets kLinuxHost{kNicHost, {{"runs", "linux"}}};

const Presets kSeaStarHost{
    {"parts", "seastar"},
    {"timing", "opteron"},
    {"stack", "8 MiB"},
    {"memory.size", "1 GiB", assumed("half of the paper's; it costs only what is touched")},
    {"memory.timing.bandwidth", "6.4 GB/s", kLikeOpteron},
    {"memory.timing.hit_latency", "55 ns", kLikeOpteron},
    {"memory.timing.miss_latency", "75 ns", kLikeOpteron},
    {"adapter.message_time", "900 ns", assumed("a round trip, as for the SeaStar's send engine")}};

const Presets kSmpHost{{"parts", "bridge,channel_adapter"},
                       {"timing", "coherent"},
                       {"cpus", "16", kPaper},
                       {"memory.size", "128 MiB", kPaper},
                       {"memory.timing.model", "snooping_bus", kPaper}};

// The study gives a device the architecture of a host, so the two differ only in clock and memory size.
const Presets kClusterDevice{kSmpHost,
                             {{"runs", "firmware"},
                              {"cpus", "1", kPaper},
                              {"cpu.clock", "300 MHz", kPaper},
                              {"memory.size", "32 MiB", assumed("buffers for some hundred connections")}}};

const Presets kNetworkInterface{kClusterDevice, {{"parts", "bridge,ethernet"}}};

const Presets kDiskController{kClusterDevice,
                              {{"parts", "bridge,disks"},
                               {"disks", "1", kPaper},
                               {"disk.model", "tracked", kPaper},
                               {"bus.bandwidth", "2 GB/s", kOnTheDisk},
                               {"bus.arbitration", "0 ns", kOnTheDisk},
                               {"bus.selection", "0 ns", kOnTheDisk},
                               {"bus.reselection", "0 ns", kOnTheDisk}}};

const Presets kActiveDiskController{kDiskController,
                                    {{"parts", "bridge,disks,handlers"},
                                     {"active.cpu.clock", "300 MHz", kPaper},
                                     {"active.cpu.pipeline.like", "mips", kPaper},
                                     {"active.memory.size", "32 MiB", assumed("as much as the controller's own")}}};

std::map<std::string, const Presets*>& presets_by_model() {
  static std::map<std::string, const Presets*> presets;
  return presets;
}

template <const Presets& kPresets>
class Preset final : public Computer {
 public:
  Preset(const sc_module_name& name, const Config& config) : Computer(name, config.with(kPresets)) {}

  struct Named : Registration<Preset> {
    Named(const char* name, const char* description) : Registration<Preset>(name, description) {
      presets_by_model()[name] = &kPresets;
    }
  };
};

const Preset<kPlainComputer>::Named kComputerNode{"computer", "Cores and memory, with the `parts` that you list"};
const Preset<kMachine>::Named kMachineNode{"machine", "A bare computer with semihosting and HTIF, as in weir exec"};
const Preset<kHost>::Named kHostNode{"host", "A computer with a channel adapter"};
const Preset<kNicHost>::Named kNicHostNode{"nic_host", "A computer with a multi-core NIC that runs handlers"};
const Preset<kLinuxHost>::Named kLinuxHostNode{"linux_host", "A nic_host that boots Linux"};
const Preset<kSeaStarHost>::Named kSeaStarNode{"seastar", "A host with a SeaStar: a NIC with a core, and a 3D router"};
const Preset<kSmpHost>::Named kSmpHostNode{"smp_host", "Up to 64 harts on a memory bus, with a bridge to a cluster"};
const Preset<kNetworkInterface>::Named kInterfaceNode{"network_interface",
                                                      "A cluster's Ethernet interface, with a core"};
const Preset<kDiskController>::Named kControllerNode{"disk_controller", "A cluster's disk, with a cache and a core"};
const Preset<kActiveDiskController>::Named kActiveControllerNode{"active_disk_controller",
                                                                 "A disk controller with CPUs that run handlers"};

}  // namespace

bool will_have_part(const Config& node, const std::string& part) {
  const Setting* model = node.find("model").user;
  if (model == nullptr || model->is_list) return false;
  const auto presets = presets_by_model().find(lower_case(trim(model->values.front().text)));
  if (presets == presets_by_model().end()) return false;
  const Config computer = node.with(*presets->second);
  const std::vector<Value> runs = items_of(computer.find("runs").winner());
  if (!runs.empty() && lower_case(trim(runs.front().text)) != "program") return false;
  const std::vector<Value> parts = items_of(computer.find("parts").winner());
  for (const Value& name : parts) {
    if (const std::string problem = PartList::problem_with(name.text); !problem.empty())
      throw InputError(name.where, fmt::format("{}.parts: {}", node.path(), problem));
  }
  return std::ranges::count(parts, part, &Value::text) != 0;
}

}  // namespace weir
