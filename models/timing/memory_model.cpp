#include "timing/memory_model.hpp"

#include "base/registry.hpp"

namespace weir {
namespace {

class FixedLatency final : public MemoryModel {
 public:
  using MemoryModel::MemoryModel;

  Transfer access(std::uint64_t /*offset*/, std::uint64_t /*bytes*/, bool /*is_write*/, Picos when) override {
    return {when, when + *latency_, when + *latency_};
  }
  std::optional<Picos> fixed_latency() const override { return *latency_; }

 private:
  Param<Picos> latency_{*this, "latency", 100ns, "Time for any access", assumed("RDRAM's page hit"), {{0ns, 1ms}}};
};

const Registration<FixedLatency> kFixedLatency{"fixed", "One latency, and no limit on bandwidth"};

}  // namespace
}  // namespace weir
