#include "results/measurement.hpp"

#include <utility>

namespace weir {

void Measurement::add_host(std::vector<const Component*> cpus, const Counter& io_bytes) {
  hosts_.push_back({std::move(cpus), &io_bytes});
}

namespace {

void read_counters(const Component& block, std::unordered_map<const Counter*, std::uint64_t>& values) {
  for (const Counter* counter : block.counters()) {
    if (!counter->is_level() && !values.contains(counter)) values[counter] = counter->value();
  }
}

}  // namespace

// The nodes that have not yet been read.
void Measurement::take_rest(Snapshot& snapshot) const {
  simulation_.scheduler().fall_back();
  simulation_.for_each([&](const Component& block) { read_counters(block, snapshot.values); });
  snapshot.is_whole = true;
}

void Measurement::take_own(Snapshot& snapshot, const Device& caller) const {
  const Timeline& timeline = caller.timeline();
  timeline.fall_back();
  const Component* node = &caller;
  while (node->config().parent() != &simulation_) node = node->config().parent();
  node->for_each([&](const Component& block) {
    const auto* device = dynamic_cast<const Device*>(&block);
    if ((device != nullptr ? &device->timeline() : inherited_timeline(block.config())) == &timeline)
      read_counters(block, snapshot.values);
  });
}

void Measurement::take(Snapshot& snapshot, const Device* caller) {
  snapshot = {.number = snapshot.number + 1};
  if (caller == nullptr) return take_rest(snapshot);
  take_own(snapshot, *caller);
  simulation_.outside().announce([this, &snapshot, number = snapshot.number] {
    if (snapshot.number == number) take_rest(snapshot);
  });
}

void Measurement::begin(const Device* caller) {
  simulation_.outside().require_order();
  ++open_;
  if (!std::exchange(marked_, true)) {
    begin_ = now();
    take(at_begin_, caller);
  } else if (!at_begin_.is_whole) {
    caller != nullptr ? take_own(at_begin_, *caller) : take_rest(at_begin_);
  }
}

bool Measurement::end(const Device* caller) {
  simulation_.outside().require_order();
  if (open_ == 0) return false;
  if (--open_ == 0) {
    end_ = now();
    take(at_end_, caller);
  }
  return true;
}

void Measurement::finish(Picos time) {
  if (!marked_ || open_ != 0) {
    end_ = time;
    at_end_ = {};
  }
  for (Snapshot* snapshot : {&at_begin_, &at_end_}) {
    if (marked_ && !snapshot->is_whole) take_rest(*snapshot);
  }
}

bool Measurement::add(const std::string& name, Number amount) {
  simulation_.outside().require_order();
  for (const char* ours : {"", "time_ns", "instructions", "host_utilization", "host_io_bytes"}) {
    if (name == ours) return false;
  }
  Number& total = guest_metrics_[name];
  if (total.index() == 0 && amount.index() == 0) {
    total = static_cast<std::int64_t>(static_cast<std::uint64_t>(std::get<0>(total)) + std::get<0>(amount));
  } else {
    total = std::visit([](auto a, auto b) { return static_cast<double>(a) + static_cast<double>(b); }, total, amount);
  }
  return true;
}

std::uint64_t Measurement::during_region(const Counter& counter) const {
  if (!marked_ || counter.is_level()) return counter.value();
  // A handler that is loaded during the run has no counters until then.
  const auto value_in = [&](const Snapshot& snapshot) {
    const auto found = snapshot.values.find(&counter);
    return found != snapshot.values.end() ? found->second : 0;
  };
  return std::max(value_in(at_end_), value_in(at_begin_)) - value_in(at_begin_);
}

double Measurement::host_utilization() const {
  double sum = 0;
  for (const Host& host : hosts_) {
    std::uint64_t idle = 0;
    std::uint64_t all = 0;
    for (const Component* cpu : host.cpus) {
      idle += during_region(cpu->find_counter("idle_cycles"));
      for (const char* use : kCycleUses) all += during_region(cpu->find_counter(std::string(use) + "_cycles"));
    }
    if (all != 0) sum += 1 - static_cast<double>(idle) / static_cast<double>(all);
  }
  return hosts_.empty() ? 0 : sum / static_cast<double>(hosts_.size());
}

std::uint64_t Measurement::host_io_bytes() const {
  std::uint64_t bytes = 0;
  for (const Host& host : hosts_) bytes += during_region(*host.io_bytes);
  return bytes;
}

}  // namespace weir
