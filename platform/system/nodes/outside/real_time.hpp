#pragma once

#include "host_io/wait.hpp"
#include "system/environment.hpp"

namespace weir {

// Serves the outside nodes of a system, and keeps simulated time from running ahead of real time while any of them has
// something real waiting or connected. It is part of the outside.
class RealTime {
 public:
  class Client {
   public:
    virtual ~Client() = default;
    virtual void serve() = 0;
    // As BackEnd::watch().
    virtual Picos watch(std::vector<pollfd>& descriptors) = 0;
  };

  explicit RealTime(Environment& environment) : simulation_(environment.simulation()) {}

  // As its node is loaded.
  void add(Client& client);
  // For a client that has new work.
  void serve_soon();

 private:
  void serve_by(Picos time);
  void serve_all();
  Picos wait_until(Picos time);
  RealClock::time_point real_time_of(Picos time) const;

  Simulation& simulation_;
  std::vector<Client*> clients_;
  std::vector<pollfd> descriptors_;
  Picos next_service_ = kNever;
  std::optional<RealClock::time_point> real_zero_;  // of simulated time, while that is held back
};

}  // namespace weir
