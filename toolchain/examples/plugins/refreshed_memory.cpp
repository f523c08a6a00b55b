// A timing model for the memory slot.
#include <weir/model.hpp>

namespace {

using namespace weir;

// Assumes that the whole memory refreshes at once, at the start of each period, and has no limit on bandwidth.
class RefreshedMemory final : public MemoryModel {
 public:
  using MemoryModel::MemoryModel;

  Transfer access(std::uint64_t /*offset*/, std::uint64_t /*bytes*/, bool /*is_write*/, Picos when) override {
    const Picos start = std::max(when, when - when % *period_ + *refresh_);
    if (start != when) ++delayed_;
    return {start, start + *latency_, start + *latency_};
  }

 private:
  Param<Picos> latency_{*this, "latency", 100ns, "Time for any access"};
  Param<Picos> period_{*this, "period", 7800ns, "Time from one refresh to the next", {}, {{1ns, 1s}}};
  Param<Picos> refresh_{*this, "refresh", 350ns, "Time that a refresh takes"};
  Counter delayed_{*this, "delayed", "Accesses that waited for a refresh"};
};

const Registration<RefreshedMemory> kRefreshed{"refreshed", "One latency, and pauses to refresh"};

}  // namespace
