#pragma once

#include <utility>
#include <vector>

#include "kernel/outside.hpp"

namespace weir {

// When a system's traffic sources may begin, and whether they have ended. It is part of the outside.
class TrafficSchedule {
 public:
  explicit TrafficSchedule(Outside& outside) : outside_(outside) {}

  // For a node that has rules, as it is loaded. It calls the result once its handlers can run.
  std::function<void()> await_boot() {
    ++booting_;
    return [this] {
      announce([this] {
        --booting_;
        begin_if_ready();
      });
    };
  }

  // For a source, as it is loaded. It calls end() once it has sent everything.
  void add_source(std::function<void()> begin) {
    if (sending_++ == 0) outside_.at(Picos{0}, [this] { begin_if_ready(); });
    beginnings_.push_back(std::move(begin));
  }
  void end() {
    outside_.post([this] { --sending_; });
  }

  // From any step: runs the action a control latency later, if the sources have ended by then.
  void if_over(Outside::Action action) {
    announce([this, action = std::move(action)] {
      if (sending_ == 0) action();
    });
  }

 private:
  // The node that calls may be ahead of others.
  void announce(Outside::Action action) {
    outside_.post([this, action = std::move(action)] { outside_.announce(action); });
  }

  void begin_if_ready() {
    if (booting_ != 0) return;
    for (const auto& begin : std::exchange(beginnings_, {})) begin();
  }

  Outside& outside_;
  std::size_t booting_ = 0;
  std::size_t sending_ = 0;
  std::vector<std::function<void()>> beginnings_;
};

}  // namespace weir
