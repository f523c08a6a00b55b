#pragma once

#include "devices/seastar/chip.hpp"
#include "system/computer/loader/job_software.hpp"
#include "system/computer/operating_system.hpp"
#include "system/computer/parts/seastar_extras.hpp"
#include "system/computer/parts/seastar_nic.hpp"
#include "system/node.hpp"

namespace weir {

// A host and its SeaStar. A mesh joins such nodes by their routers, and any other network by a link.
class SeaStarNode final : public Node {
 public:
  SeaStarNode(const sc_module_name& name, const Config& config);

  seastar::Router& router() const { return chip_.router(); }

  std::size_t port_limit() const override { return is_linked() ? 1 : 0; }
  Port& add_port() override { return extras_->add_port(); }
  void attach(const Attachment& network, Fabric& fabric) override;
  void introduce(Environment& environment) override { software_.enlist(environment, id_); }
  void load(Environment& environment) override;
  void describe_waits(std::vector<Finding>& findings) const override;
  bool is_stuck(const Component& waiter) const override;
  Timeline& timeline_of_part(const std::string& part) override;

 private:
  struct Power : Component {
    explicit Power(const Config& config);

    static constexpr Range<Picos> kTimes{0ns, 24h};
    Param<bool> off{*this, "off", false, "The node never runs; its router does"};
    Param<Picos> boot_delay{*this, "boot_delay", 0ns, "How long the firmware runs before the host starts", {}, kTimes};
    Param<Picos> down_at{*this, "down_at", 0ns, "When the node stops; 0 ns is never", {}, kTimes};
    Param<Picos> down_for{*this, "down_for", 0ns, "How long until it boots again; 0 ns is for ever", {}, kTimes};
  };

  void map_host_registers();
  void join_network();
  void prefetch_turns();
  void boot();
  void go_down();
  Cpu& host_cpu() const { return *host_.cores().front().cpu; }

  static const Presets kHostCore;
  static const Presets kHostMemory;

  Timeline nic_timeline_{simulation().scheduler()};
  Processors host_{*this, 1, kHostCore, kHostMemory};
  PathParam program_{*this, "program", "", "The ELF file to run; without one, the node stays off"};
  ListParam args_{*this, "args", ListParam::Of::texts, "The program's arguments"};
  Param<Bytes> stack_{*this, "stack", 8_MiB, "The stack of each process", {}, {{4_KiB, 1_GiB}}};
  JobSoftware software_{
      *this, host_, {program_, args_, stack_}, {"weir:images/lightweight_kernel.elf", WEIR_IMAGE_LIGHTWEIGHT_KERNEL}};
  FirmwareSettings firmware_{*this};
  std::unique_ptr<SeaStarNic> nic_ = make<SeaStarNic>(child("nic"));
  seastar::Chip chip_{*this, host_.ram(), nic_->scratch(), nic_->registers};
  Param<bool> has_handlers_{*this, "has_handlers", false, "Adds the block `active`, which has CPUs for handlers"};
  std::unique_ptr<SeaStarExtras> extras_;
  OperatingSystem os_{child("os")};
  Power power_{child("power")};
  Registers host_registers_{"host_registers"};

  Environment* environment_ = nullptr;
  NodeId id_ = 0;
  weir_seastar_boot record_{};
  std::uint64_t host_entry_ = 0;
  bool is_up_ = false;
  Timer host_timer_{*this, [this] { host_cpu().restart(host_entry_); }};
};

}  // namespace weir
