#pragma once

#include <array>
#include <map>
#include <unordered_map>
#include <variant>

#include "kernel/device.hpp"

namespace weir {

// The measured region and the metrics. When several programs mark a region, it runs from the first begin to the last
// end; when none does, it is the whole run. The counters of a node that marks it are read at once, and those of the
// others a control latency later.
class Measurement {
 public:
  using Number = std::variant<std::int64_t, double>;

  explicit Measurement(Simulation& simulation) : simulation_(simulation) {}

  // `io_bytes` may be null.
  void add_host(std::vector<const Component*> cpus, const Counter& io_bytes);

  // With no `caller`, all nodes must be standing still, and are read at once.
  void begin(const Device* caller);
  // False if no region is open.
  bool end(const Device* caller);
  void finish(Picos time);

  // Adds to a guest's metric. False if the name is one of ours.
  bool add(const std::string& name, Number amount);

  // After finish().
  bool marked() const { return marked_; }
  Picos duration() const { return end_ - begin_; }
  std::uint64_t during_region(const Counter& counter) const;
  double host_utilization() const;
  std::uint64_t host_io_bytes() const;
  const std::map<std::string, Number>& guest_metrics() const { return guest_metrics_; }

 private:
  struct Snapshot {
    std::uint64_t number = 0;
    std::unordered_map<const Counter*, std::uint64_t> values = {};
    bool is_whole = false;
  };

  struct Host {
    std::vector<const Component*> cpus;
    const Counter* io_bytes;
  };

  void take(Snapshot& snapshot, const Device* caller);
  void take_own(Snapshot& snapshot, const Device& caller) const;
  void take_rest(Snapshot& snapshot) const;

  Simulation& simulation_;
  std::vector<Host> hosts_;
  std::map<std::string, Number> guest_metrics_;
  bool marked_ = false;
  std::size_t open_ = 0;
  Picos begin_{0};
  Picos end_{0};
  Snapshot at_begin_;
  Snapshot at_end_;
};

// How a core's cycles split: each has a counter called <name>_cycles.
inline constexpr std::array kCycleUses{"busy", "cache_stall", "buffer_stall", "polling", "idle"};

}  // namespace weir
