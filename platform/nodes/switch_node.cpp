#include "net/crossbar.hpp"
#include "nodes/handler_complex.hpp"
#include "nodes/mtu_param.hpp"
#include "system/node.hpp"

namespace weir {
namespace {

class SwitchNode : public Node {
 public:
  using Node::Node;

  std::size_t port_limit() const override { return *ports_; }
  Port& add_port() override { return crossbar_->add_port(child("port" + std::to_string(crossbar_->port_count()))); }
  bool forwards() const override { return true; }
  const Param<Bytes>* mtu() const override { return &mtu_; }
  void attach(const Attachment& network, const RoutingTable& routes) override { crossbar_->attach(network, routes); }

 protected:
  Param<std::uint32_t> ports_{*this, "ports", 16, "Links that it can have", kPaper, {{1, 1024}}};
  MtuParam mtu_{*this};
  Slot<Crossbar> crossbar_{*this, "crossbar", "central_queue", kPaper};
};

// The active side hangs on one more port of the crossbar.
class ActiveSwitchNode final : public SwitchNode {
 public:
  using SwitchNode::SwitchNode;

  void attach(const Attachment& network, const RoutingTable& routes) override {
    SwitchNode::attach(network, routes);
    if (*active_) crossbar_->set_local_port(crossbar_->port_count());
    Port::connect(crossbar_->add_port(child("local_port")), handlers_.active_side().port(), *local_link_);
    handlers_.active_side().attach(network);
  }

  void load(Environment& environment) override { handlers_.load(environment, *active_); }
  bool is_stuck(const Component& waiter) const override { return !handlers_.is_idle_cpu(waiter); }

 private:
  static inline const Presets kInside{{"latency", "2 ns", assumed("one cycle on the chip")},
                                      {"credits", "8", assumed("half the ports can fill buffers at once")}};

  Param<bool> active_{*this, "active", true, "If false, the active side is off and this is a plain switch"};
  HandlerComplex handlers_{*this, mtu_.bytes(), "firmware", 64};
  Slot<Link> local_link_{child("local_link").with(kInside), "parallel", kPaper};
};

const Registration<SwitchNode> kSwitchNode{"switch", "A plain switch"};
const Registration<ActiveSwitchNode> kActiveSwitchNode{"active_switch", "A switch with CPUs that run handlers"};

}  // namespace
}  // namespace weir
