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
  // Those of TCP.
  std::size_t connections() const { return connections_.size(); }

  void take(FrameBytes frame);
  // Replaces `descriptors` with what it waits for, and returns the time of its next timer.
  Picos watch(std::vector<pollfd>& descriptors);
  // Runs its timers, and acts on the `revents` of what watch() has just given.
  void serve(std::vector<pollfd>& descriptors);

 private:
  void run_timers();

  BackEnd::Sender send_;
  std::uint64_t mac_;
  std::set<int> connections_;
  Picos timers_ran_at_ = kNever;
  Slirp* slirp_;
};

}  // namespace weir
