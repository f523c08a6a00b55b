#pragma once

#include "bus/sockets.hpp"
#include "net/port.hpp"

namespace weir {

// Makes a connected port send and receive through TLM-2.0 sockets, so that a module can stand in its link. Both ends of
// the link need them. Each transaction is a write that must complete early, and its delay runs to its first byte's
// arrival.
class PortSockets final : public sc_core::sc_module {
 public:
  static constexpr std::uint64_t kPacketAddress = 0;        // a Header and the payload
  static constexpr std::uint64_t kCreditAddress = 0x10000;  // the 32-bit number of a lane

  InitiatorSocket out{"out"};
  TargetSocket in{"in", [this](Transaction& transaction, sc_core::sc_time& delay) { receive(transaction, delay); }};

  PortSockets(const sc_module_name& name, Port& port);

  // The packet has its times at the far end.
  void send(const Packet& packet);
  void send_credit(Lane lane, Picos arrival);

 private:
  void receive(Transaction& transaction, sc_core::sc_time& delay);

  Port& port_;
  Transaction transaction_;
};

}  // namespace weir
