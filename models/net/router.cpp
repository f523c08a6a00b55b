#include "net/router.hpp"

namespace weir {
namespace {

// It has no parameters that users set, so all routers share one.
const Link& link_within_chip() {
  static const Settings kNone;
  static const Presets kPresets{{"latency", "0 ns"}, {"credits", "4"}};
  static const ParallelLink kLink(Config(kNone).with(kPresets), Picos{0});
  return kLink;
}

}  // namespace

Router::Router(Component& node, const char* default_crossbar)
    : Component(node.child("router")), crossbar_(node, "crossbar", default_crossbar, kPaper) {}

Port& Router::add_port(const char* name) {
  const std::string number = std::to_string(links_++);
  return crossbar_->add_port(child(name != nullptr ? name : "port" + number));
}

void Router::attach(const Attachment& network, Fabric& fabric, Port* own) {
  fabric.attach(*crossbar_, network);
  if (own == nullptr) return;
  crossbar_->set_local_port(links_);
  Port::connect(crossbar_->add_port(child("local_port")), *own, link_within_chip());
}

std::uint64_t Router::sum_over_links(std::uint64_t (Port::*figure)() const) const {
  std::uint64_t sum = 0;
  for (std::size_t link = 0; link < links_; ++link) sum += (crossbar_->port(link).*figure)();
  return sum;
}

}  // namespace weir
