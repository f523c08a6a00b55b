#pragma once

#include "active/invocation.hpp"
#include "base/component.hpp"
#include "base/histogram.hpp"

namespace weir {

// What one handler has cost on one node: the counters `<node>.handler.<name>.*`.
class HandlerFigures : public Component {
 public:
  // The functions are called only when figures are read. `settle` makes the CPUs report what they have run so far.
  HandlerFigures(const Config& config, std::uint32_t code_bytes, std::function<void()> settle,
                 std::function<std::uint64_t()> deepest_stack)
      : Component(config),
        settle_(std::move(settle)),
        max_stack_(*this, "max_stack_bytes", "The deepest that it has written to its stack", Counter::Level{},
                   std::move(deepest_stack)),
        code_(*this, "code_bytes", "Code and constants of its image", Counter::Level{}, [=] { return code_bytes; }) {}

  void started(const Invocation& invocation) {
    ++invocations_;
    holds(invocation.buffers_held);
  }

  void holds(std::uint32_t buffers) { most_buffers_ = std::max(most_buffers_, buffers); }

  // The invocation's own total includes these already.
  void ran(const Invocation& invocation, Cycles cycles) {
    total_cycles_ += cycles;
    most_cycles_ = std::max(most_cycles_, invocation.cycles);
  }

  void returned(const Invocation& invocation, Picos time) {
    latency_ns_.add((time - invocation.arrived) / 1ns);
    if (invocation.is_packet()) ++(invocation.forwarded ? forwarded_ : dropped_);
  }

 private:
  std::function<std::uint64_t()> settled(const Cycles& figure) {
    return [this, &figure] {
      settle_();
      return figure;
    };
  }

  Counter latency_counter(const char* name, const char* description, int percent) {
    return {*this, name, description, Counter::Level{}, [this, percent] { return latency_ns_.percentile(percent); }};
  }

  std::function<void()> settle_;
  Cycles total_cycles_ = 0;
  Cycles most_cycles_ = 0;
  std::uint32_t most_buffers_ = 0;
  Histogram latency_ns_;

  Counter invocations_{*this, "invocations", "Times that it was started"};
  Counter cycles_{*this, "cycles", "Executing and waiting for memory, in all", settled(total_cycles_)};
  Counter max_cycles_{*this, "max_cycles", "The most of one invocation", Counter::Level{}, settled(most_cycles_)};
  Counter p50_ = latency_counter("latency_p50_ns", "Median time from a message's arrival to the return", 50);
  Counter p90_ = latency_counter("latency_p90_ns", "Its 90th percentile", 90);
  Counter p99_ = latency_counter("latency_p99_ns", "Its 99th percentile", 99);
  Counter max_latency_{*this, "max_latency_ns", "The longest", Counter::Level{}, [this] { return latency_ns_.max(); }};
  Counter max_buffers_{*this, "max_buffers", "The most that one invocation had filled at once", Counter::Level{},
                       [this] { return most_buffers_; }};
  Counter forwarded_{*this, "forwarded", "Packets for which it sent something to where they were bound"};
  Counter dropped_{*this, "dropped", "The other packets"};
  Counter max_stack_;
  Counter code_;
};

}  // namespace weir
