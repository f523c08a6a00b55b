#include "results/measurement.hpp"

#include <utility>

namespace weir {

void Measurement::add_host(std::vector<const Component*> cpus, const Counter* io_bytes) {
  hosts_.push_back({std::move(cpus), io_bytes});
}

void Measurement::take(Snapshot& snapshot) const {
  root_.for_each([&](const Component& block) {
    for (const Counter* counter : block.counters()) {
      if (!counter->is_level()) snapshot[counter] = counter->value();
    }
  });
}

void Measurement::begin(Picos time) {
  ++open_;
  if (std::exchange(marked_, true)) return;
  begin_ = time;
  take(at_begin_);
}

bool Measurement::end(Picos time) {
  if (open_ == 0) return false;
  if (--open_ == 0) {
    end_ = time;
    take(at_end_);
  }
  return true;
}

void Measurement::finish(Picos time) {
  if (marked_ && open_ == 0) return;
  end_ = time;
  if (marked_) take(at_end_);
}

bool Measurement::add(const std::string& name, Number amount) {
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
  const std::uint64_t before = at_begin_.at(&counter);
  return std::max(at_end_.at(&counter), before) - before;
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
  for (const Host& host : hosts_) bytes += host.io_bytes == nullptr ? 0 : during_region(*host.io_bytes);
  return bytes;
}

}  // namespace weir
