#pragma once

#include <weir/abi/seastar.h>

#include "system/computer/loader/launcher.hpp"
#include "system/computer/loader/program_arguments.hpp"

namespace weir {

// What a host runs for a Linux program, such as one for MPI: a lightweight kernel, and the node's share of the job's
// ranks.
class JobSoftware {
 public:
  // The node's own parameters.
  struct Program {
    const PathParam& file;
    const ListParam& args;
    const Param<Bytes>& stack;
  };
  struct Kernel {
    const char* file;
    std::uint32_t kind;  // a weir_image_kind
    bool has_network = true;
  };
  // What the node's way into the network adds to the facts of its processes.
  struct Network {
    std::uint32_t options = WEIR_SEASTAR_FLOW_CONTROL;
    std::uint32_t boots = 0;
    std::uint16_t mtu = 0;
    std::array<std::uint16_t, 3> extent{};
    std::uint16_t wraps = 0;  // a bit for each dimension that is a ring
  };

  // Build it in the node's constructor.
  JobSoftware(Component& node, Processors& host, Program program, Kernel kernel)
      : node_(node),
        host_(host),
        program_(program),
        kernel_kind_(kernel.kind),
        has_network_(kernel.has_network),
        kernel_(node, "kernel", kernel.file, "What the host boots for a Linux, MPI or Portals program") {}

  // Gives the node the next number among those with its kind of kernel. All do that before any is loaded.
  void enlist(Environment& environment, NodeId id);
  std::uint32_t number() const { return number_; }
  // By their numbers.
  const std::vector<NodeId>& nodes() const { return launcher_->roster().ids; }

  // Fills the host's memory, which must be empty, and returns where its cores are to start.
  std::uint64_t load(Environment& environment, const Network& network);
  void stop(bool for_good) { launcher_->stop(for_good); }

 private:
  ProgramArguments arguments_for(const ElfImage& elf) const;
  weir_process common_facts(const Network& network) const;
  void lay_out(const ProcessImage& image, std::uint64_t end, weir_job& job) const;
  weir_task load_process(const ProcessImage& image, const weir_job& job, const weir_process& process) const;

  Component& node_;
  Processors& host_;
  Program program_;
  std::uint32_t kernel_kind_;
  bool has_network_;
  std::uint32_t number_ = 0;
  PathParam kernel_;
  // clang-format off
  ListParam env_{node_, "env", ListParam::Of::texts, "The environment of such a program, as NAME=VALUE"};
  ListParam library_env_{node_, "library_env", ListParam::Of::texts,
                         "More of it, which a system keeps for its libraries; `env` goes before it"};
  Param<std::uint32_t> processes_{node_, "processes", 1, "Ranks on a node; the same on all", kPaper,
                                  {{1, WEIR_MOST_PROCESSES}}};
  Param<std::uint32_t> ranks_{node_, "ranks", 0, "Ranks in the job, on the first nodes; 0 fills all nodes"};
  Param<Picos> slice_{node_, "slice", 50us, "How long a process may run while others share its node",
                      assumed("many times the cost of a switch"), {{1us, 1s}}};
  // clang-format on
  GuestFolders folders_{node_};
  std::unique_ptr<Launcher> launcher_ = make<Launcher>(node_.child("launcher"), host_, folders_);
};

}  // namespace weir
