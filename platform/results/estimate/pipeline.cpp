#include "results/estimate/pipeline.hpp"

#include <algorithm>
#include <cmath>

namespace weir {
namespace {

// What differs between the systems, for each byte of the job.
struct Demands {
  double host_cycles;
  double fabric_bytes;
  double interface_cycles = 0;
  double disk_cycles = 0;
};

SystemEstimate estimate_one(const char* system, const EstimateInputs& in, const Demands& demands) {
  const auto limit = [](double count, double capacity, double demand) {
    return demand > 0 ? count * capacity / demand : INFINITY;
  };
  // A network link is full duplex, and a disk is not.
  const double link_bytes = std::max(*in.bytes.from_network, *in.bytes.to_network);
  const double disk_bytes = *in.bytes.from_disks + *in.bytes.to_disks;
  const SystemEstimate estimate{
      system,
      {{{"hosts", limit(*in.hosts, in.host_clock->hertz, demands.host_cycles)},
        {"fabric", limit(1, in.fabric_rate->per_second, demands.fabric_bytes)},
        {"links", limit(*in.interfaces, in.interface_rate->per_second, link_bytes)},
        {"interface_cpus", limit(*in.interfaces, in.interface_clock->hertz, demands.interface_cycles)},
        {"disks", limit(*in.disks, in.disk_rate->per_second, disk_bytes)},
        {"disk_cpus", limit(*in.disks, in.disk_clock->hertz, demands.disk_cycles)}}}};
  if (std::isinf(estimate.bottleneck().throughput))
    throw InputError(std::string("nothing limits the ") + system + " system: it moves and processes no bytes");
  return estimate;
}

}  // namespace

const StageLimit& SystemEstimate::bottleneck() const {
  return *std::ranges::min_element(limits, {}, &StageLimit::throughput);
}

std::array<SystemEstimate, 3> estimate_systems(const EstimateInputs& in) {
  const JobBytes& bytes = in.bytes;
  const Demands conventional{(*in.host_work + *in.miss_rate * *in.host_miss_work) * *bytes.at_hosts,
                             *bytes.from_network + *bytes.from_disks + *bytes.to_network + *bytes.to_disks};
  const Demands active{*in.active_host_work * *bytes.at_hosts, in.active.sum(),
                       *in.interface_work * *bytes.at_interfaces, *in.disk_work * *bytes.at_disks};
  Demands direct = active;
  direct.fabric_bytes = in.direct.sum() + *in.disks_to_interfaces + *in.interfaces_to_disks;
  return {estimate_one("conventional", in, conventional), estimate_one("active", in, active),
          estimate_one("direct", in, direct)};
}

}  // namespace weir
