#pragma once

#include <functional>

#include "devices/seastar/packet.hpp"

namespace weir::seastar {

// What sends and receives packets.
class Endpoint {
 public:
  virtual ~Endpoint() = default;

  // After a refusal, call Way::resume() when there may be room.
  virtual bool has_room_for(const Packet& packet) const = 0;
  virtual void receive(const Packet& packet) = 0;
  // The queue for sending on some channel is no longer full.
  virtual void may_send() = 0;
};

// An endpoint's way into the network: its own router, or a link to a switch.
class Way {
 public:
  virtual ~Way() = default;

  // For --pcap: sees each packet as it enters the network.
  static inline std::function<void(const Packet&, Picos)> on_injection;

  void attach(Endpoint& endpoint) { endpoint_ = &endpoint; }

  virtual bool can_send(unsigned channel) const = 0;
  virtual void send(const Packet& packet) = 0;
  virtual void resume(Picos time) = 0;

 protected:
  Endpoint* endpoint_ = nullptr;
};

}  // namespace weir::seastar
