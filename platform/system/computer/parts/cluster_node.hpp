#pragma once

#include "devices/bridge/bridge.hpp"
#include "system/computer/loader/host_boot.hpp"
#include "system/node.hpp"

namespace weir {

// What the host and the devices of a cluster have in common: cores with coherent caches, a memory, and a bridge to the
// I/O fabric.
class ClusterNode : public Node {
 public:
  enum class Role { host, device };

  ClusterNode(const sc_module_name& name, const Config& config, Role role);

  std::size_t port_limit() const override { return 1; }
  Port& add_port() override { return bridge_->port(); }
  void attach(const Attachment& network, Fabric& /*fabric*/) override { bridge_->attach(network); }
  void load(Environment& environment) override;
  bool exit_ends_program() const override;

 protected:
  Bridge& bridge() const { return *bridge_; }
  Processors& processors() { return processors_; }
  bool has_program() const { return !image_.empty(); }

  // Call it last in the constructor. The result is for another source of hart 0's external interrupt.
  std::function<void(bool)> connect_cores();

 private:
  Role role_;
  PathParam image_;
  HostBoot boot_{*this};
  Param<std::uint32_t> cpus_;
  Processors processors_;
  std::unique_ptr<Bridge> bridge_ = make<Bridge>(child("bridge"), processors_.ram(), *cpus_);
  bool other_interrupt_ = false;
};

}  // namespace weir
