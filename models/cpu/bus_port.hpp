#pragma once

#include <optional>
#include <vector>

#include "bus/core_access.hpp"
#include "iss/environment.hpp"
#include "memory/ram.hpp"
#include "timing/hierarchy.hpp"

namespace weir {

// A core's side of TLM: turns its accesses into transactions, and grants of DMI into regions.
class BusPort {
 public:
  struct Reply {
    iss::Completion completion;
    Picos delay;  // From the simulation's present, which a blocking target may have moved on.
    bool is_buffer_stall;
    bool needs_thread;
    bool offers_region;
  };

  BusPort(InitiatorSocket& socket, Hierarchy& hierarchy, Clock clock);

  Reply transport(iss::AccessKind access, iss::Address address, std::span<std::byte> data, Picos delay);
  bool is_blocked_idly() const { return core_access_->is_idle; }
  const std::string& refusal() const { return core_access_->reason; }
  bool debug(tlm::tlm_command command, iss::Address address, std::span<std::uint8_t> data);

  // Asks for DMI. Where it has been denied, it is asked for again only after a target has `offered` it.
  std::optional<iss::Region> find_region(iss::Address address, iss::AccessKind access, bool offered);

 private:
  Cycles beyond_first_cycle(const sc_core::sc_time& latency) const;

  InitiatorSocket& socket_;
  Hierarchy& hierarchy_;
  Clock clock_;
  Transaction transaction_;
  Transaction dmi_request_;
  CoreAccess* core_access_ = new CoreAccess;  // A transaction owns its extensions.
  RamGrant* ram_grant_ = new RamGrant;
  std::vector<iss::AddressRange> denied_;
};

}  // namespace weir
