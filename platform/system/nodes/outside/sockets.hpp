#pragma once

#include "base/param.hpp"
#include "system/nodes/outside/early_clients.hpp"
#include "system/nodes/outside/firewall.hpp"
#include "system/nodes/outside/slirp_stack.hpp"

namespace weir {

// The parameters of an outside node that has no TAP device.
struct SocketParams {
  Component& node;
  ListParam forward{node, "forward", ListParam::Of::texts,
                    "Real ports that lead to guests, each [udp:][ADDRESS:]PORT:[GUEST:]PORT; on loopback by default"};
  ListParam allow{node, "allow", ListParam::Of::texts,
                  "What guests may reach: a PORT of the real loopback, loopback, dns, ADDRESS[/LENGTH][:PORT] or all"};
  Param<std::string> address{node, "address", "10.0.0.254/24",
                             "Its own, which stands for the real loopback; the one before it is its name server"};
  Param<std::string> guest{node, "guest", "", "Where forwards lead that name no guest; if empty, the first address"};
  Param<Picos> patience{node, "patience", 30s, "How long a client waits for a guest that has never answered",
                        {},   {{0s, 60s}}};
};

// A gateway between the simulated Ethernet and real sockets, which needs no privileges.
class Sockets final : public BackEnd {
 public:
  Sockets(const SocketParams& params, std::uint32_t mtu, Sender send, Counter& refused);

  void open() override;
  bool is_live() const override { return !listeners_.empty() || has_let_out_; }
  void take(FrameBytes frame) override;
  void serve(bool has_room) override;
  Picos watch(std::vector<pollfd>& descriptors) override;

 private:
  struct Listener {
    PortForward forward;
    int socket = -1;
  };

  void read_forwards();
  void send_from_stack(FrameBytes frame);
  void refuse(const Ipv4Frame& frame);
  bool is_full(std::uint8_t protocol) const;
  Picos list_descriptors();
  pollfd* descriptor_of(const Listener& listener);

  const SocketParams& params_;
  std::uint32_t mtu_;
  Sender send_;
  Counter& refused_;
  Firewall firewall_;
  EarlyClients early_clients_;
  std::vector<Listener> listeners_;
  std::optional<SlirpStack> stack_;
  std::vector<pollfd> descriptors_;
  std::set<std::string> suggested_permits_;
  bool has_let_out_ = false;
};

}  // namespace weir
