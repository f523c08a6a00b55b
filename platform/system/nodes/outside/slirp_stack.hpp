#pragma once

#include <memory>
#include <set>

#include "system/nodes/outside/back_end.hpp"
#include "system/nodes/outside/port_forward.hpp"

struct Slirp;

namespace weir {

// libslirp, which turns frames into calls of real sockets. It has only IPv4, and its timers follow simulated time.
class SlirpStack {
 public:
  struct Options {
    Subnet network;
    std::uint32_t name_server;
    std::uint32_t mtu;
    bool is_restricted;
    bool has_dns;
  };

  SlirpStack(const Options& options, BackEnd::Sender send);
  SlirpStack(const SlirpStack&) = delete;
  SlirpStack& operator=(const SlirpStack&) = delete;
  ~SlirpStack();

  // Returns the socket, which stays the library's. A port of 0 becomes the one that was picked. Throws an InputError.
  int listen(PortForward& forward);

  std::uint64_t mac() const { return mac_; }
  // Neither counts the listeners. Each guest's port that has sent a datagram, and each ping, has a socket for a while.
  std::size_t connections() const { return connections_.size(); }
  std::size_t datagram_sockets() const { return datagram_sockets_.size(); }

  void take(FrameBytes frame);
  // Replaces `descriptors` with what it waits for, and returns the time of its next timer.
  Picos watch(std::vector<pollfd>& descriptors);
  // Runs its timers, and acts on the `revents` of what watch() has just given.
  void serve(std::vector<pollfd>& descriptors);

 private:
  void run_timers();
  void note_opened(int socket);
  void note_closed(int socket);

  BackEnd::Sender send_;
  std::uint64_t mac_;
  std::set<int> connections_;
  std::set<int> datagram_sockets_;
  Picos timers_ran_at_ = kNever;
  Slirp* slirp_;
};

}  // namespace weir
