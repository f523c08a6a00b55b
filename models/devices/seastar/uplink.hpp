#pragma once

#include "devices/seastar/way.hpp"
#include "net/endpoint.hpp"

namespace weir::seastar {

// Carries a SeaStar's packets through a network of switches, each inside one of that network's. The data channel takes
// the plain lane, and the control channel the control lane.
class Uplink final : public weir::Endpoint, public Way {
 public:
  Uplink(const sc_module_name& name, const Config& config);

  // `ids` are those of all SeaStars, by their numbers. It must outlive the run.
  void join(const std::vector<NodeId>& ids) { ids_ = &ids; }

  bool can_send(unsigned channel) const override;
  void send(const Packet& packet) override;
  void resume(Picos time) override;

 private:
  bool receive(weir::Packet& carrier) override;
  void offer_again();

  const std::vector<NodeId>* ids_ = nullptr;
  bool has_refused_ = false;
  Port& port_ = port();
  Timer timer_{*this, [this] { offer_again(); }};
};

}  // namespace weir::seastar
