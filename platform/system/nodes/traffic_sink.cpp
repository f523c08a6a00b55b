#include "system/nodes/traffic_node.hpp"

namespace weir {
namespace {

class TrafficSink final : public TrafficNode {
 public:
  using TrafficNode::TrafficNode;

  void load(Environment& environment) override {
    TrafficNode::load(environment);
    environment.at_end([this] { report(); });
  }

 private:
  // The metrics cover all sinks, so the first reports for the others.
  void report() const {
    Arrivals all;
    bool first = true;
    for (const Component* block : simulation().children()) {
      const auto* sink = dynamic_cast<const TrafficSink*>(block);
      if (sink == nullptr) continue;
      if (std::exchange(first, false) && sink != this) return;
      const Arrivals& arrivals = sink->arrivals();
      all.messages += arrivals.messages;
      all.bytes += arrivals.bytes;
      all.first_born = std::min(all.first_born, arrivals.first_born);
      all.last_tail = std::max(all.last_tail, arrivals.last_tail);
      all.latency_ns.merge(arrivals.latency_ns);
    }
    Measurement& measurement = environment_->measurement();
    const auto add = [&](const char* name, std::uint64_t value) {
      measurement.add(name, static_cast<std::int64_t>(value));
    };
    add("received_messages", all.messages);
    add("received_bytes", all.bytes);
    const std::uint64_t picos =
        all.bytes == 0 ? 1 : std::max<std::int64_t>((all.last_tail - all.first_born).count(), 1);
    add("throughput_bytes_per_s", static_cast<std::uint64_t>(__uint128_t{all.bytes} * kPicosPerSecond / picos));
    // With no message there is no latency, and a 0 would pass for a good one.
    if (all.messages == 0) return;
    add("latency_p50_ns", all.latency_ns.percentile(50));
    add("latency_p90_ns", all.latency_ns.percentile(90));
    add("latency_p99_ns", all.latency_ns.percentile(99));
    add("max_latency_ns", all.latency_ns.max());
  }
};

const Registration<TrafficSink> kTrafficSink{"traffic_sink", "Takes messages, and measures throughput and latency"};

}  // namespace
}  // namespace weir
