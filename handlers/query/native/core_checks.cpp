// Refuse, before anything runs, a division of work that the cores cannot take.
#include <fmt/format.h>

#include "workloads/workload.hpp"

namespace weir::query {
namespace {

class StreamCoresCheck final : public Workload {
 public:
  using Workload::Workload;

  void prepare(Stage& /*stage*/) override {
    if (*streams_ > *cores_)
      streams_.reject(
          fmt::format("{} streams need as many cores, but the NIC has {}; raise `cores`", *streams_, *cores_));
    if (*streams_ == 0 && !*host_) streams_.reject("with host=false, at least one core needs a stream");
  }

 private:
  Param<std::uint32_t> streams_{*this, "streams", 0, "Cores of the NIC that have a stream"};
  Param<bool> host_{*this, "host", true, "Whether the host has a stream too"};
  Param<std::uint32_t> cores_{*this, "cores", 0, "Cores that the NIC has"};
};

class FilterCoresCheck final : public Workload {
 public:
  using Workload::Workload;

  void prepare(Stage& /*stage*/) override {
    const bool both = *placement_ == "both";
    if (both && *filters_ % 2 != 0) filters_.reject("with placement=both, `filters` must be even");
    const std::uint32_t each = both ? *filters_ / 2 : *filters_;
    const auto need = [&](const char* site, std::uint32_t cores, const char* param) {
      if (each > cores)
        filters_.reject(
            fmt::format("{} filters would run on the {}, which has {} cores; raise `{}`", each, site, cores, param));
    };
    if (*placement_ != "switch") need("NIC", *cores_, "cores");
    if (*placement_ != "nic") need("switch", *switch_cores_, "switch_cores");
  }

 private:
  Param<std::uint32_t> filters_{*this, "filters", 0, "Cores that share the stream"};
  Param<std::string> placement_{*this, "placement", "both", "Where they are: nic, switch, or half at each with both"};
  Param<std::uint32_t> cores_{*this, "cores", 0, "Cores that the NIC has"};
  Param<std::uint32_t> switch_cores_{*this, "switch_cores", 0, "Cores that the switch has"};
};

const Registration<StreamCoresCheck> kStreamCoresCheck{"stream_cores", "Checks that a NIC has a core for each stream"};
const Registration<FilterCoresCheck> kFilterCoresCheck{"filter_cores",
                                                       "Checks that a NIC and a switch have a core for each filter"};

}  // namespace
}  // namespace weir::query
