#include "net/crossbar.hpp"
#include "net/queue_policy.hpp"
#include "system/computer/handlers/handler_complex.hpp"
#include "system/computer/handlers/rules_param.hpp"
#include "system/computer/mtu_param.hpp"
#include "system/node.hpp"

namespace weir {
namespace {

class SwitchNode : public Node {
 public:
  SwitchNode(const sc_module_name& name, const Config& config) : Node(name, config) {
    crossbar_->follow(queue_policy_);
  }

  std::size_t port_limit() const override { return *ports_; }
  std::string ports_parameter() const override { return "ports"; }
  Port& add_port(const char* /*name*/) override {
    return crossbar_->add_port(child("port" + std::to_string(crossbar_->port_count())));
  }
  bool forwards() const override { return true; }
  bool takes_packets() const override { return false; }
  bool keeps_datagrams() const override { return !*queue_policy_.lossless; }
  const Param<Bytes>* mtu() const override { return &mtu_; }
  void attach(const Attachment& network, Fabric& fabric) override { fabric.attach(*crossbar_, network); }

 protected:
  Param<std::uint32_t> ports_{*this, "ports", 16, "Links that it can have", kPaper, {{1, 1024}}};
  MtuParam mtu_{*this};
  QueuePolicy queue_policy_{*this};
  Slot<Crossbar> crossbar_{*this, "crossbar", "central_queue", kPaper};
};

// The active side hangs on one more port of the crossbar.
class ActiveSwitchNode final : public SwitchNode {
 public:
  using SwitchNode::SwitchNode;

  void attach(const Attachment& network, Fabric& fabric) override {
    SwitchNode::attach(network, fabric);
    if (*active_) {
      crossbar_->set_local_port(crossbar_->port_count());
      crossbar_->set_handlers(handlers_.active_side());
    }
    handlers_.active_side().set_neighbours(fabric.neighbours_of(network.self));
    Port::connect(crossbar_->add_port(child("local_port")), handlers_.active_side().port(), *local_link_);
    handlers_.active_side().attach(network);
  }

  bool takes_packets() const override { return *active_; }
  bool keeps_datagrams() const override { return SwitchNode::keeps_datagrams() || (*active_ && !rules_.empty()); }

  void load(Environment& environment) override {
    handlers_.load(environment, *active_);
    if (*active_) rules_.load(handlers_.active_side(), environment);
  }

  bool is_stuck(const Component& waiter) const override { return !handlers_.is_idle_cpu(waiter); }

 private:
  static inline const Presets kInside{{"latency", "2 ns", assumed("one cycle on the chip")},
                                      {"credits", "8", assumed("half the ports can fill buffers at once")}};

  Param<bool> active_{*this, "active", true, "If false, the active side is off and this is a plain switch"};
  HandlerComplex handlers_{*this, "firmware", 64};
  RulesParam rules_{*this};
  Slot<Link> local_link_{child("local_link").with(kInside), "parallel", kPaper};
};

// The I/O fabrics of a cluster of devices, with a port for the host and for each of 32 devices.
template <const Presets& kFabric>
class FabricNode final : public SwitchNode {
 public:
  FabricNode(const sc_module_name& name, const Config& config) : SwitchNode(name, config.with(kFabric)) {}
};

// Two links of 2 GiB/s, and a header and a word on them, add 67 ns to a switch's latency.
const Presets kPci{{"ports", "33", kPaper},
                   {"mtu", "512 B", assumed("a latency timer of 64 cycles")},
                   {"crossbar.model", "bus", kPaper}};
const Presets kRapidIo{{"ports", "33", kPaper},
                       {"mtu", "256 B", assumed("the standard's largest payload")},
                       {"crossbar.latency", "183 ns", kPaper},
                       {"crossbar.queue", "64", assumed("two for each port")}};
const Presets kInfiniBand{{"ports", "33", kPaper},
                          {"mtu", "2 KiB", assumed("the usual one of the standard's five")},
                          {"crossbar.latency", "3933 ns", kPaper},
                          {"crossbar.queue", "64", assumed("two for each port")}};

const Registration<FabricNode<kPci>> kPciNode{"pci", "A shared, arbitrated I/O bus"};
const Registration<FabricNode<kRapidIo>> kRapidIoNode{"rapidio", "An I/O switch of low latency and small packets"};
const Registration<FabricNode<kInfiniBand>> kInfiniBandNode{"infiniband",
                                                            "An I/O switch of more latency and large packets"};
const Registration<SwitchNode> kSwitchNode{"switch", "A plain switch"};
const Registration<ActiveSwitchNode> kActiveSwitchNode{"active_switch", "A switch with CPUs that run handlers"};

}  // namespace
}  // namespace weir
