#pragma once

#include <set>

#include "host_io/listener.hpp"
#include "host_io/wait.hpp"
#include "kernel/agenda.hpp"
#include "web_server/native/relay.hpp"

namespace weir {

// Lets real TCP connections in through the simulated wires. It knows nothing of what they carry. While the simulated
// system has nothing to do, it waits for the real one, and simulated time stands still.
class SocketBridge final : public Device {
 public:
  SocketBridge(const sc_module_name& name, const Config& config, ClientWires& wires, ListenAddress address,
               std::string address_where, std::size_t most_connections);

  const Relay::Totals& totals() const { return totals_; }

 private:
  void tick();
  std::optional<Picos> next_event() const;
  void start_listening();
  void watch(int descriptor, std::uint64_t id);
  void take_events(bool may_block);
  std::optional<RealClock::time_point> make_room();
  void accept_all();
  void pump_all();

  ClientWires& wires_;
  ListenAddress address_;
  std::string address_where_;
  std::size_t most_connections_;
  Descriptor listener_;
  Descriptor epoll_;
  bool may_accept_ = false;
  Relay::Totals totals_;
  std::map<std::uint64_t, Relay> relays_;
  std::set<std::uint64_t> with_work_;
  Agenda retries_{*this};

  Counter accepted_{*this, "connections", "Real connections that were accepted"};
  Counter dropped_{*this, "dropped_connections", "Silent ones that were closed to make room"};
  Counter to_server_{*this, "to_server_bytes", "What they sent", [this] { return totals_.to_server; }};
  Counter from_server_{*this, "from_server_bytes", "What they were sent", [this] { return totals_.from_server; }};
};

}  // namespace weir
