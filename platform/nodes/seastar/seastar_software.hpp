#pragma once

#include <weir/abi/seastar.h>

#include "nodes/seastar/launcher.hpp"
#include "nodes/seastar/process_image.hpp"

namespace weir {

struct SeaStarShape {
  std::array<std::uint16_t, 3> extent;
  std::uint16_t wraps;  // a bit for each dimension that is a ring
};

// What a SeaStar node's host runs: the lightweight kernel, and the node's share of a job's ranks.
class SeaStarSoftware {
 public:
  struct Start {
    std::uint64_t entry;
    std::uint32_t boot_record;
  };

  // Build it in the node's constructor.
  SeaStarSoftware(Component& node, Processors& host) : node_(node), host_(host) {}

  bool empty() const { return program_.empty(); }
  // Fills the host's memory, which must be empty.
  Start load(Environment& environment, Processors& host, const weir_seastar_boot& nic, const SeaStarShape& shape);
  void stop(bool for_good) { launcher_->stop(for_good); }

 private:
  weir_process common_facts(const weir_seastar_boot& nic, const SeaStarShape& shape) const;
  weir_task load_process(const ProcessImage& image, weir_process process) const;

  Component& node_;
  Processors& host_;
  // clang-format off
  PathParam program_{node_, "program", "", "The ELF file to run; without one, the node stays off"};
  ListParam args_{node_, "args", ListParam::Of::texts, "The program's arguments"};
  ListParam env_{node_, "env", ListParam::Of::texts, "The program's environment, as NAME=VALUE"};
  PathParam kernel_{node_, "kernel", "weir:images/lightweight_kernel.elf", "What the host boots"};
  Param<std::uint32_t> processes_{node_, "processes", 1, "Ranks on a node; the same on all", kPaper,
                                  {{1, WEIR_MOST_PROCESSES}}};
  Param<std::uint32_t> ranks_{node_, "ranks", 0, "Ranks in the job, on the first nodes; 0 fills all nodes"};
  Param<Bytes> stack_{node_, "stack", 8_MiB, "The stack of each process", {}, {{4_KiB, 1_GiB}}};
  Param<Picos> slice_{node_, "slice", 50us, "How long a process may run while others share its node",
                      assumed("many times the cost of a switch"), {{1us, 1s}}};
  // clang-format on
  std::unique_ptr<Launcher> launcher_ = make<Launcher>(node_.child("launcher"), host_);
};

}  // namespace weir
