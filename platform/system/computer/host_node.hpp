#pragma once

#include "devices/channel_adapter/channel_adapter.hpp"
#include "system/computer/loader/host_boot.hpp"
#include "system/computer/loader/job_software.hpp"
#include "system/computer/operating_system.hpp"
#include "system/node.hpp"

namespace weir {

// A computer that runs a program. What derives from it gives it an adapter.
class HostNode : public Node {
 public:
  using Node::Node;

  std::size_t port_limit() const override { return 1; }
  Port& add_port() override { return adapter_->port(); }
  void attach(const Attachment& network, Fabric& /*fabric*/) override { adapter_->attach(network); }
  void introduce(Environment& environment) override;
  void load(Environment& environment) override;
  bool is_stuck(const Component& waiter) const override;

 protected:
  std::uint64_t memory_bytes() const { return processors_.ram().size(); }
  // Call it last in the constructor.
  void install(ChannelAdapter& adapter);

 private:
  void load_program(Environment& environment);

  static inline const Presets kMemory{{"size", "1 GiB", assumed("enough for the paper's largest table")}};

  PathParam program_{*this, "program", "", "A host or MPI program; without one, the host stays off"};
  HostBoot boot_{*this};
  Param<std::uint32_t> cpus_{*this, "cpus", 1, "Cores; the first runs the program", kPaper, {{1, 64}}};
  Processors processors_{*this, *cpus_, host_core(), kMemory};
  OperatingSystem os_{child("os")};
  JobSoftware job_{*this,
                   processors_,
                   {program_, boot_.args(), boot_.stack()},
                   {"weir:images/adapter_kernel.elf", WEIR_IMAGE_ADAPTER_KERNEL}};
  ChannelAdapter* adapter_ = nullptr;
  bool is_in_job_ = false;
};

}  // namespace weir
