#include "system/computer/parts/seastar_extras.hpp"

namespace weir {
namespace {

const Presets kHyperTransport{{"latency", "450 ns", assumed("as hypertransport.latency")},
                              {"bandwidth", "2.4 GB/s", assumed("as hypertransport.bandwidth")}};
const Presets kSeaStarAdapter{{"message_time", "900 ns", assumed("a round trip, as for the SeaStar's send engine")}};

}  // namespace

SeaStarExtras::Hub::Hub(const sc_module_name& name, const Config& config, bool has_link)
    : Device(name, config),
      outside(has_link
                  ? std::make_unique<Port>(child("port"), [this](Packet& packet) { return junction.receive(packet); })
                  : nullptr) {
  if (outside) outside->on_room([this] { junction.retry(); });
}

SeaStarExtras::SeaStarExtras(Device& node, Processors& host, bool has_link, bool has_handlers)
    : junction_(make<Hub>(node.child("junction"), has_link)),
      uplink_(make<seastar::Uplink>(node.child("uplink"))),
      adapter_(make<HostAdapter>(node.child("adapter").with(kSeaStarAdapter), WEIR_RAM_BASE, host.ram().size())),
      active_(has_handlers ? make<Active>(node.child("active")) : nullptr),
      host_link_(node.child("host_link").with(kHyperTransport), "serial") {
  adapter_->dma.socket.bind(host.ram().add_port());
  host.cores().front().bus.map(WEIR_ADAPTER_BASE, WEIR_DEVICE_BYTES, adapter_->add_register_port());
  Junction& junction = junction_->junction;
  junction.join(*adapter_, {WEIR_KIND_MESSAGE, WEIR_KIND_MESSAGE_END, WEIR_KIND_STREAM_CREDIT}, &*host_link_);
  junction.join(*uplink_, {WEIR_KIND_SEASTAR_DATA, WEIR_KIND_SEASTAR_CONTROL});
  if (!active_) return;
  junction.join(active_->handlers.active_side(),
                {WEIR_KIND_INVOKE, WEIR_KIND_PACKET, WEIR_KIND_STREAM, WEIR_KIND_STREAM_ASK});
}

void SeaStarExtras::attach(const Attachment& network) {
  junction_->network = network;
  junction_->junction.attach();
}

void SeaStarExtras::load(Environment& environment) const {
  if (active_) active_->handlers.load(environment, true);
}

}  // namespace weir
