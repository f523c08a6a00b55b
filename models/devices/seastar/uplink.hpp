#pragma once

#include "devices/seastar/payload.hpp"
#include "net/endpoint.hpp"

namespace weir::seastar {

// The DMA engines' way to the router. The data channel takes the plain lane, and the control channel the control lane.
class Uplink final : public Endpoint {
 public:
  // Returns false if it has no room. Call resume() when there may be some.
  using Taker = std::function<bool(const Payload&, TraceMark last_seen)>;

  Uplink(const sc_module_name& name, const Config& config, Taker taker);

  // `ids` are those of all SeaStars, by their numbers. It must outlive the run.
  void join(const std::vector<NodeId>& ids) { ids_ = &ids; }

  bool can_send(unsigned channel) const;
  void send(const Payload& payload, TraceMark last_seen = {});
  void resume(Picos time) {
    if (std::exchange(has_refused_, false)) timer_.no_later_than(time);
  }

 private:
  bool receive(Packet& packet) override;
  void offer_again();

  Taker taker_;
  const std::vector<NodeId>* ids_ = nullptr;
  bool has_refused_ = false;
  Port& port_ = port();
  Timer timer_{*this, [this] { offer_again(); }};
};

}  // namespace weir::seastar
