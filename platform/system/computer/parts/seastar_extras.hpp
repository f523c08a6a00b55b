#pragma once

#include "devices/channel_adapter/host_adapter.hpp"
#include "devices/seastar/uplink.hpp"
#include "net/junction.hpp"
#include "system/computer/handlers/handler_complex.hpp"

namespace weir {

// What a SeaStar node has beyond the real one, if it has a link or handler CPUs. A junction joins the link, the chip's
// uplink, the handlers and a channel adapter, by which ranks reach all that is no SeaStar.
class SeaStarExtras {
 public:
  // Those of its blocks that are on the NIC's side of HyperTransport.
  static constexpr std::array kParts{"junction", "uplink", "active"};

  // Its blocks become those of `node`, in whose constructor it must be built.
  SeaStarExtras(Device& node, Processors& host, bool has_link, bool has_handlers);

  Port& add_port() { return *junction_->outside; }
  seastar::Uplink& uplink() const { return *uplink_; }
  std::uint32_t mtu() const { return adapter_->network().mtu; }

  void attach(const Attachment& network);
  void load(Environment& environment) const;
  bool is_idle_cpu(const Component& waiter) const { return active_ && active_->handlers.is_idle_cpu(waiter); }

 private:
  struct Hub final : Device {
    Hub(const sc_module_name& name, const Config& config, bool has_link);

    Attachment network;
    std::unique_ptr<Port> outside;
    Junction junction{*this, outside.get(), network};
  };

  struct Active final : Device {
    using Device::Device;
    HandlerComplex handlers{*this, "kernel", 64};
  };

  std::unique_ptr<Hub> junction_;
  std::unique_ptr<seastar::Uplink> uplink_;
  std::unique_ptr<HostAdapter> adapter_;
  std::unique_ptr<Active> active_;
  Slot<Link> host_link_;
};

}  // namespace weir
