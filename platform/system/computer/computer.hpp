#pragma once

#include <bitset>

#include "net/endpoint.hpp"
#include "net/router.hpp"
#include "system/computer/loader/loader.hpp"
#include "system/computer/operating_system.hpp"
#include "system/computer/part_list.hpp"
#include "system/node.hpp"

namespace weir {

// Cores, a memory, one address space and a list of parts. Every node that runs a program is one, with other presets.
class Computer : public Node {
 public:
  Computer(const sc_module_name& name, const Config& config);
  ~Computer() override;

  // ---- For its parts, while they are built.

  PartList& parts() { return part_list_; }
  Processors& processors() { return processors_; }
  Loader& loader() { return loader_; }
  OperatingSystem& os();
  // Gives each core a page of registers at `base`.
  void map(std::uint64_t base, const std::function<TargetSocket&(std::uint32_t core)>& registers);
  // The endpoint gets the packets of those kinds that no earlier one takes. The first has the link, and the others
  // share it through that one's junction.
  void connect(Endpoint& endpoint, std::vector<std::uint8_t> kinds);
  // Its links then end at that router.
  void use_router(Router& router, std::size_t ports = Router::kMostLinks) {
    router_ = &router;
    router_ports_ = ports;
  }
  // Puts the blocks for which `is_apart` holds on a timeline of their own. `link` is between it and the cores'.
  void split(Timeline& timeline, bool (*is_apart)(const std::string& block), std::function<const Link&()> link);
  // It counts data that goes into or out of the memory.
  void count_as_io(const Counter& counter) { io_counters_.push_back(&counter); }
  // For a part that starts the host itself.
  void measure_as_host(Environment& environment) const;

  // ---- As a Node.

  std::size_t port_limit() const override { return router_ != nullptr ? router_ports_ : endpoints_.empty() ? 0 : 1; }
  Port& add_port(const char* name) override;
  bool has_router() const override { return router_ != nullptr; }
  bool keeps_datagrams() const override { return std::ranges::any_of(parts_, &Part::keeps_datagrams); }
  bool is_on_ethernet() const override {
    return loader_.linux_boot() != nullptr && loader_.linux_boot()->has_adapter();
  }
  std::string ports_parameter() const override { return part_list_.has("active_nic") ? "nic.ports" : ""; }
  const Param<Bytes>* mtu() const override;
  Volume* volume() override;
  void attach(const Attachment& network, Fabric& fabric) override;
  void introduce(Environment& environment) override { loader_.introduce(environment, id_); }
  void load(Environment& environment) override;
  bool exit_ends_program() const override { return loader_.exit_ends_program(processors_); }
  bool is_stuck(const Component& waiter) const override;
  void describe_waits(std::vector<Finding>& findings) const override;
  Timeline& timeline_of_part(const std::string& block) override;

 private:
  struct Split {
    Timeline* timeline;
    bool (*is_apart)(const std::string&);
    std::function<const Link&()> link;
  };

  const Presets& core_kind() const;
  const Presets& memory_kind() const;
  std::uint64_t io_bytes() const;

  std::optional<Split> split_;
  PartList part_list_{*this};
  Loader loader_{*this};
  Choice timing_{*this,
                 "timing",
                 "host",
                 {"none", "embedded", "host", "coherent", "opteron", "cv32e40p", "rocket", "vexriscv"},
                 "The kind of core"};
  Param<std::uint32_t> cpus_{*this, "cpus", 1, "Cores", kPaper, {{1, 64}}};
  Processors processors_;
  std::optional<OperatingSystem> os_;
  std::vector<Endpoint*> endpoints_;
  std::bitset<256> kinds_taken_;
  Router* router_ = nullptr;
  std::size_t router_ports_ = 0;
  std::vector<const Counter*> io_counters_;
  Counter io_bytes_{*this, "io_bytes", "Data into and out of its memory", [this] { return io_bytes(); }};
  std::vector<std::unique_ptr<Part>> parts_;
  NodeId id_ = 0;
};

}  // namespace weir
