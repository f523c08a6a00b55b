#pragma once

#include <fmt/format.h>

#include "kernel/simulation.hpp"

namespace weir {

// A limit on the guests' output, so that an endless loop cannot fill the user's disk.
class Allowance {
 public:
  Allowance(Simulation& simulation, const Param<Bytes>& limit, const char* verb, const char* setting)
      : simulation_(simulation), limit_(*limit), verb_(verb), setting_(setting) {}

  // Past the limit, it ends the run and returns false.
  bool take(std::uint64_t bytes) {
    simulation_.outside().require_order();
    is_spent_ = is_spent_ || bytes > limit_.count - taken_;
    if (is_spent_) {
      simulation_.end(Status::limit,
                      fmt::format("the guests have {} more than {}, which is the limit; sim.{} raises it", verb_,
                                  Quantity<Bytes>::format(limit_), setting_));
      return false;
    }
    taken_ += bytes;
    return true;
  }

 private:
  Simulation& simulation_;
  Bytes limit_;
  const char* verb_;
  const char* setting_;
  std::uint64_t taken_ = 0;
  bool is_spent_ = false;
};

}  // namespace weir
