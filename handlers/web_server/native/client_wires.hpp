#pragma once

#include <map>

#include "base/random.hpp"
#include "devices/ethernet/frame_engine.hpp"
#include "web_server/native/tcp_connection.hpp"

namespace weir {

// The far end of every network interface's wire, and the connections on them. A ServerMistake fails the run.
class ClientWires {
 public:
  // Destroying it resets the connection, if that is still open. Never do so from its user's callbacks.
  using Handle = std::unique_ptr<TcpConnection, std::function<void(TcpConnection*)>>;

  // Plugs into the interfaces of the system that `node` is in.
  explicit ClientWires(Device& node);

  std::size_t count() const { return wires_.size(); }

  // From now on the server's addresses are in 127.0.0.0/8, which tells it that only this machine can reach it.
  void use_loopback() { first_server_ip_ = 0x7f'00'00'01; }

  // To port 80, on the wire that has the fewest connections; of equals, each takes its turn.
  Handle connect(TcpConnection::User& user);

 private:
  struct Line {
    std::unique_ptr<EthernetPort> port;
    const Component* interface;
    std::map<TcpAddress, TcpConnection*> connections = {};
  };

  void receive(Line& wire, const Frame& frame);

  Device& node_;
  Random random_;
  std::deque<Line> wires_;
  std::uint32_t first_server_ip_ = 0xac'10'00'01;  // 172.16.0.1
  std::uint64_t opened_ = 0;
};

}  // namespace weir
